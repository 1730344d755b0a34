"""Tells one release from another, for what the cache keeps."""

import functools
import hashlib
import os
from collections.abc import Iterator

from meshhub.common.sql_files import SQL_FOLDER
from meshhub.common.version import VERSION

_CODE = (".py", ".so", ".sql", ".toml")


@functools.cache
def release() -> bytes:
    """Of the version and all of the code, since two installs from git may share a version number."""
    package = os.path.dirname(os.path.dirname(__file__))
    digest = hashlib.blake2b(VERSION.encode(), digest_size=8)
    for path in [*sorted(_code_in(package)), *sorted(_code_in(str(SQL_FOLDER)))]:
        with open(path, "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.digest()


def _code_in(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = set(folders) - {"__pycache__", "sql"}
        yield from (f"{folder}/{name}" for name in files if name.endswith(_CODE))
