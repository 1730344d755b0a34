"""Digests that tell whether stored results still hold: one of the running code, and one of a file's bytes."""

import functools
import glob
import hashlib
import importlib.util
import os
import zlib
from collections.abc import Iterable, Iterator

from meshhub.common.sql_files import SQL_FOLDER
from meshhub.common.version import VERSION

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_BYTES_A_READ = 256 * 1024  # Reading a mebibyte at a time takes half as long again.


@functools.cache
def source_release() -> bytes:
    """A digest of the version number and all source files, since two installs from git may share a version number.

    It is the same on every machine, so one CI job can reuse what another has computed.
    """
    paths = [*sorted(_code_in(_PACKAGE, (".py", ".toml"))), *sorted(_code_in(str(SQL_FOLDER), (".sql",)))]
    return _digest(VERSION.encode(), paths)


@functools.cache
def release() -> bytes:
    """A digest of the source and the compiled scanner. It differs between machines, which compile differently."""
    return _digest(source_release(), sorted(_code_in(os.path.join(_PACKAGE, "scanner"), (".so",))))


def _digest(start: bytes, paths: Iterable[str]) -> bytes:
    digest = hashlib.blake2b(start, digest_size=8)
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.digest()


@functools.cache
def installed_release(package: str) -> str:
    """A name of the installed release of a package, such as `duckdb-2.0.1.dist-info`, that is equal on every machine.

    It is read from the folder's name, since `importlib.metadata` takes longer to import than a cached run takes.
    """
    spec = importlib.util.find_spec(package)
    site = os.path.dirname(os.path.dirname(spec.origin)) if spec and spec.origin else ""
    return " ".join(sorted(glob.glob(f"{package}-*-info", root_dir=site))) if site else ""


def checksum_of(path: str) -> int:
    """The CRC-32 of a file."""
    checksum = 0
    with open(path, "rb", buffering=0) as stream:
        while content := stream.read(_BYTES_A_READ):
            checksum = zlib.crc32(content, checksum)
    return checksum


def _code_in(top: str, endings: tuple[str, ...]) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = set(folders) - {"__pycache__", "sql"}
        yield from (f"{folder}/{name}" for name in files if name.endswith(endings))
