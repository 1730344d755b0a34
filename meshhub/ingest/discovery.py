"""Finds the input files: depth first in name order, each once however it is reached."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from meshhub.common.errors import InputError, unreadable
from meshhub.common.text import well_formed

RECORD_FILE_ENDINGS = (".jsonl", ".jsonl.gz", ".jsonl.zst")
_ENDINGS = (".json", *RECORD_FILE_ENDINGS)
_SECOND_NS = 10**9


class Source(NamedTuple):
    """A file as it was when found. `name` is its path from the working directory."""

    name: str
    path: str
    size: int
    stamp: str  # differs after any write, even one that puts the size and the modification time back
    is_settled: bool  # last changed so long ago that another write would move the file system's clock

    def has_changed(self) -> bool:
        try:
            return _stamp(os.stat(self.path)) != self.stamp
        except OSError:
            return True


def find_sources(paths: Iterable[str], exclude: Sequence[str], base: str) -> list[Source | InputError]:
    """The files, with each fault in the place of the file that it stands for. `base` is the working directory."""
    seen: set[tuple[int, int]] = set()
    globs = [os.path.relpath(each, base) if os.path.isabs(each) else os.path.normpath(each) for each in exclude]
    return [found for path in paths for found in _walk(path, globs, base, seen)]


def _walk(given: str, exclude: Sequence[str], base: str, seen: set[tuple[int, int]]) -> Iterator[Source | InputError]:
    top = os.path.join(base, given)
    if not given or not os.path.lexists(top):
        yield InputError("hub.input-not-found", f"{well_formed(given) or repr(given)}: no such file or folder")
        return
    pending = [(top, well_formed(os.path.relpath(top, base)))]
    while pending:
        path, name = pending.pop()
        if any(_matches(name, glob) for glob in exclude):
            continue
        try:
            status = os.stat(path)
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            if stat.S_ISDIR(status.st_mode):
                pending += _entries(path, name)
            elif stat.S_ISREG(status.st_mode):
                yield Source(name, path, status.st_size, _stamp(status), _is_settled(status))
            else:
                yield unreadable(name, "it is a pipe or a device; save its content as a file")
        except OSError as error:
            yield unreadable(name, error)


def _entries(folder: str, name: str) -> list[tuple[str, str]]:
    """Last name first, for a stack."""
    prefix = "" if name == "." else name + os.sep
    with os.scandir(folder) as entries:
        wanted = [each for each in entries if each.name.endswith(_ENDINGS) or os.path.isdir(each)]
    return sorted(((each.path, prefix + well_formed(each.name)) for each in wanted), reverse=True)


def _matches(name: str, glob: str) -> bool:
    """A glob matches the whole name, or its end from any folder on. `.` and `..` are not names that `.*` means."""
    if not glob.startswith(os.pardir + os.sep):
        name = os.sep.join(each for each in name.split(os.sep) if each not in (os.curdir, os.pardir))
    return bool(name) and (fnmatchcase(name, glob) or fnmatchcase(name, f"*{os.sep}{glob}"))


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _is_settled(status: os.stat_result) -> bool:
    tick_ns = 2 * _SECOND_NS if status.st_ctime_ns % _SECOND_NS == 0 else _SECOND_NS // 50
    return abs(time.time_ns() - status.st_ctime_ns) > tick_ns
