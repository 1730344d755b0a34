"""Addresses such as `s3://bucket/traces/`, and what is known of an object without reading it."""

import re
from typing import NamedTuple

from meshhub.common.errors import UsageError

_SCHEME = re.compile(r"(s3|gs|az)://", re.IGNORECASE)
_SIGNED_QUERY = re.compile(r"\?(.*&)?(sig|signature|x-amz-[\w-]+|x-goog-[\w-]+)=", re.IGNORECASE)


class Address(NamedTuple):
    """A place in a bucket. `key` has no slash at either end, and is empty for the whole bucket."""

    scheme: str
    bucket: str
    key: str

    def __str__(self) -> str:
        return f"{self.scheme}://{self.bucket}/{self.key}".rstrip("/")

    def joined(self, name: str) -> "Address":
        return self._replace(key=f"{self.key}/{name}".lstrip("/"))


class StoredObject(NamedTuple):
    """One version of an object. `modified` is in seconds since 1970, by the server's clock."""

    address: Address
    size: int
    etag: str | None
    modified: float


def is_address(path: str) -> bool:
    return bool(_SCHEME.match(path))


def address_of(text: str) -> Address:
    """Parses an address. The message of a refusal does not repeat the text, since that may hold a secret."""
    scheme, _, rest = text.partition("://")
    bucket, _, key = rest.partition("/")
    if "@" in bucket or (":" in bucket and "@" in key) or _SIGNED_QUERY.search(rest):
        problem = "holds credentials; give it as SCHEME://BUCKET/PREFIX, and put those in the environment"
    elif not re.fullmatch(r"[\w.-]+", bucket, re.ASCII):
        problem = "has no bucket's name after the two slashes"
    elif {"", ".", ".."} & set(key.removesuffix("/").split("/") if key else ()):
        problem = "has an empty part or one of dots, as an unset variable leaves it"
    else:
        return Address(scheme.lower(), bucket, key.removesuffix("/"))
    raise UsageError("usage.option-value", f"an address with {scheme}:// {problem}")
