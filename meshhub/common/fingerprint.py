"""Tells one release from another, for what the cache keeps."""

import functools
import hashlib
from pathlib import Path

from meshhub.common.version import VERSION


@functools.cache
def fingerprint(*patterns: str, under: Path = Path(__file__).parents[1]) -> bytes:
    """Of the version and these files of the package, since two installs from git may share a version number."""
    files = [file for pattern in patterns for file in sorted(under.glob(pattern))]
    return hashlib.blake2b(b"".join([VERSION.encode(), *map(Path.read_bytes, files)]), digest_size=8).digest()
