"""What is known of each `format`. Validators differ on edge cases, so a proof uses only what all of them agree on.

Every string of a format matches its `outer` pattern, and every string that matches `inner` has the format.
"""

from typing import NamedTuple


class Format(NamedTuple):
    outer: str
    inner: str
    within: tuple[str, ...] = ()  # The wider formats that include this one.


def _whole(outer: str, inner: str, *within: str) -> Format:
    return Format(f"^(?:{outer})$", f"^(?:{inner})$", within)


def _uuid(version: str, variant: str) -> str:
    return f"{_HEX}{{8}}-{_HEX}{{4}}-{version}{_HEX}{{3}}-{variant}{_HEX}{{3}}-{_HEX}{{12}}"


_HEX = "[0-9a-fA-F]"
_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_BYTE}(?:\.{_BYTE}){{3}}"
_IPV6 = f"::1|{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{7}}"
_ANY_IPV6 = "[0-9a-fA-F.]*:[0-9a-fA-F:.]+(?:%.+)?"
_DATE = r"2\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])"
_ANY_DATE = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])"
_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_CLOCK}:[0-5]\d(?:\.\d+)?(?:Z|[+-]{_CLOCK})"
_ANY_TIME = r"\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?"
_HOST = r"(?:[a-z][a-z0-9]{0,19}\.){1,10}(?:com|org)"
_EMAIL = rf"[A-Za-z0-9][A-Za-z0-9_+-]{{0,30}}@{_HOST}"
_URL = rf"(?:https?|ftp)://{_HOST}(?:/[A-Za-z0-9_~-]*)*(?:\?[a-z]+=[a-z0-9]*)?"
_ANY_URI = r"[A-Za-z][A-Za-z0-9+.-]*:[^]*"
_ANYTHING = Format("", "")

FORMATS: dict[str, Format] = {
    "date": _whole(_ANY_DATE, _DATE),
    "time": _whole(_ANY_TIME, _TIME),
    "date-time": _whole(f"{_ANY_DATE}[Tt ]{_ANY_TIME}", f"{_DATE}T{_TIME}"),
    "duration": _whole("[+-]?[Pp][0-9A-Za-z.,+-]+", r"P\d+[YMWD]|P(?:\d+D)?T\d+[HMS]"),
    "email": _whole("[^]+@[^]+", _EMAIL, "idn-email", "name-email"),
    "idn-email": _whole("[^]+@[^]+", _EMAIL),
    "hostname": _whole("[A-Za-z0-9._-]+", _HOST, "idn-hostname"),
    "idn-hostname": _whole("[^ ]+", _HOST),
    "ipv4": _whole(_IPV4, _IPV4, "ipvanyaddress"),
    "ipv6": _whole(_ANY_IPV6, _IPV6, "ipvanyaddress"),
    "uri": _whole(_ANY_URI, _URL, "uri-reference", "iri", "iri-reference"),
    "iri": _whole(_ANY_URI, _URL, "iri-reference"),
    "uri-reference": _whole("[^ ]*", f"[A-Za-z0-9/]*|{_URL}", "iri-reference"),
    "iri-reference": _whole("[^ ]*", f"[A-Za-z0-9/]*|{_URL}"),
    "uri-template": _whole("[^ ]*", f"[A-Za-z0-9/]*|{_URL}"),
    "uuid": _whole(_uuid(_HEX, _HEX), _uuid(_HEX, _HEX)),
    "json-pointer": _whole("|/[^]*", "(?:/[A-Za-z0-9]*)*"),
    "relative-json-pointer": _whole(r"\d[^]*", r"\d(?:/[A-Za-z0-9]*)*"),
    "regex": _whole("(?:[^*][^]*)?", "[A-Za-z0-9 ]*"),
}
STANDARD = frozenset(FORMATS)  # the validator checks these itself

# The formats that zod and Pydantic add.
FORMATS |= {
    "binary": _ANYTHING,
    "password": _ANYTHING,
    "path": _ANYTHING,
    "file-path": _whole("[^]+", "/bin/sh"),
    "directory-path": _whole("[^]+", "/"),
    "base64": _whole(r"[A-Za-z0-9+/\s]*=*\s*", "(?:[A-Za-z0-9+/]{4})*"),
    "base64url": _whole(r"[A-Za-z0-9_\s-]*=*\s*", "(?:[A-Za-z0-9_-]{4})*"),
    "json-string": _whole("[^]+", r'true|null|\[\]|\{\}|[1-9]\d*|"[A-Za-z ]*"'),
    "jwt": _whole(r"[^.]+\.[^.]*\.[^.]*", r"eyJhbGciOiJIUzI1NiJ9\.e30\.(?:[A-Za-z0-9]{4})+"),
    "name-email": _whole("[^]+@[^]+", f"{_EMAIL}|[A-Za-z]+ <{_EMAIL}>"),
    "multi-host-uri": _whole(_ANY_URI, rf"postgres://{_HOST}/[a-z]+"),
    "ipvanyaddress": _whole(f"{_IPV4}|{_ANY_IPV6}", f"{_IPV4}|{_IPV6}"),
    **{f"uuid{n}": _whole(_uuid(n, _HEX), _uuid(n, "[89abAB]"), "uuid") for n in "1345678"},
}
for _use in ("network", "interface"):
    _V4, _V6 = f"{_IPV4}(?:/[0-9.]+)?", f"{_ANY_IPV6}(?:/[0-9]+)?"
    FORMATS |= {
        f"ipv4{_use}": _whole(_V4, f"{_IPV4}/32", f"ipvany{_use}"),
        f"ipv6{_use}": _whole(_V6, f"(?:{_IPV6})/128", f"ipvany{_use}"),
        f"ipvany{_use}": _whole(f"{_V4}|{_V6}", f"{_IPV4}/32|(?:{_IPV6})/128"),
    }
