"""Seeded variants of a line: other ways to write the same value, other values, and damaged bytes."""

import json
import math
import struct
from decimal import Decimal, localcontext


class Raw(str):
    """JSON text, to be written as it is."""


NUMBERS = """0 -0 -0.0 1.0 2.5 1e2 1E+2 100e-2 0e999 1e-320 4.9e-324 2.4703282292062327e-324
2.4703282292062328e-324 1e-400
1e15 -1e15 1000000000000000.1 1000000000000000.07 1e16 1e999 1e99999999999 9007199254740993 9223372036854775807
9223372036854775808 -9223372036854775808 9.223372036854775e18 18446744073709551616 0.1e1 0.30000000000000004
0.00000000000000000000000000001 01 1. .5 +1 1e - NaN -Infinity""".split()  # noqa: SIM905
TIMES = [
    day + clock + zone
    for day in ("2026-10-16T", "2024-02-29 ", "20261016T", "2100-02-29T", "0001-01-01T", "9999-12-31T", "<phone>T")
    for clock in (
        "09:30",
        "23:59:60",
        "24:00:00",
        "00:00:00",
        "23:59:59.9999999",
        "09:30:00,5",
        "09:30:00.",
        "09:30:00.5",
    )
    for zone in ("", "Z", "z", "+02", "-02:30", "+23:59", "+24:00", "+00:60", " UTC")
]
TEXTS = ["", "1", "-12", "007", "9223372036854775808", "true", "\0", "\udc00", "\ud83d", "\ud83d\ud83d\ude00", "é€😀"]
TEXTS += [
    "name",
    "count",
    "prompt.",
    "n..name",
    "n.name",
    "x" * 40,
    "ABCDEF01" * 4,
    "a" * 33,
    "APBnqgupArc=",
    "\\",
    "/",
]
OTHERS = [None, True, False, [], [None], [{}], [[]], {}, {"code": "x"}, {"stringValue": "a", "intValue": 1}]
SPLINTERS = [bytes([each]) for each in b'{}[]",:\\-+.0eE \t\r\n\0\x1f\x7f\x80\xc2\xff']
SPLINTERS += [b"\xed\xa0\x80", b"\xc0\xaf", b"\xe0\x9f\xbf", b"\xf4\x90\x80\x80", b"\xf0\x8f\xbf\xbf", b"\xef\xbb\xbf"]
SPLINTERS += [b"\xf4\x8f\xbf\xbf", b"\\u", b"\\ud800", b"\\u00e9", b"/**/", b"null", b"NaN", b""]


def number(chance):
    """Often one that lies on or beside the half-way point between two doubles."""
    if chance.random() < 0.3:
        return Raw(chance.choice(NUMBERS))
    value = chance.random() * 10 ** chance.randint(-12, 15)
    if chance.random() < 0.2:
        value = struct.unpack("d", struct.pack("Q", chance.getrandbits(62)))[0]
    with localcontext(prec=800):
        between = (Decimal(value) + Decimal(math.nextafter(value, math.inf))) / 2
    return Raw(chance.choice([repr(value), f"{between:.{chance.randint(15, 19)}g}", f"{between:.70g}", f"{value:.6f}"]))


def _other_value(chance, old):
    kinds = [lambda: number(chance), lambda: chance.choice(TEXTS), lambda: chance.choice(TIMES)]
    if chance.random() < 0.4:
        return chance.choice([*kinds, *[lambda: chance.choice(OTHERS)] * 2])()
    if isinstance(old, str):
        return kinds[2 if old.endswith("Z") else 1]()
    return number(chance) if type(old) in (int, float) else None


def _string(chance, text, oddness):
    if chance.random() < oddness:
        units = text.encode("utf-16-be", "surrogatepass").hex()
        return '"' + "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4)) + '"'
    is_whole = not any("\ud800" <= each <= "\udfff" for each in text)
    return json.dumps(text, ensure_ascii=not is_whole or chance.random() < 0.5)


def written(chance, value, oddness=0.0, harm=0.0):
    """`oddness` is the chance of another spelling at each place, and `harm` that of another value or member."""
    if chance.random() < harm:
        value = _other_value(chance, value)
    gap = chance.choice([" ", "\t", " \r "]) if chance.random() < oddness else ""
    if isinstance(value, dict):
        members = [each for each in value.items() if chance.random() >= harm / 3]
        if members and chance.random() < harm * 2:
            key, twin = chance.choice(members)
            members.insert(chance.randint(0, len(members)), (key, chance.choice([twin, _other_value(chance, twin)])))
        if chance.random() < oddness * 3:
            chance.shuffle(members)
        items = [f"{_string(chance, k, oddness)}{gap}:{gap}{written(chance, v, oddness, harm)}" for k, v in members]
        return f"{{{gap}{f'{gap},{gap}'.join(items)}{gap}}}"
    if isinstance(value, list):
        return f"[{gap}{f'{gap},{gap}'.join(written(chance, each, oddness, harm) for each in value)}{gap}]"
    if isinstance(value, str):
        return value if isinstance(value, Raw) else _string(chance, value, oddness)
    return json.dumps(value)


def damaged(chance, content):
    start = chance.randrange(len(content) + 1)
    if chance.random() < 0.2:  # a stretch once more, somewhere else
        source = chance.randrange(len(content) + 1)
        return content[:start] + content[source : source + chance.randint(1, 80)] + content[start:]
    return content[:start] + chance.choice(SPLINTERS) + content[start + chance.choice([0, 1, 1, 5]) :]


def mutant(chance, value):
    """A line with its ending."""
    content = written(chance, value, chance.choice([0, 0, 0.1]), chance.choice([0, 0.01, 0.01, 0.04])).encode()
    if chance.random() < 0.3:
        content = damaged(chance, content)
    return (
        chance.choice([b""] * 20 + [b" ", b"\xef\xbb\xbf", b" \r\n"]) + content + chance.choice([b"\n"] * 9 + [b"\r\n"])
    )
