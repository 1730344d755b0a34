"""Writes an output so that it appears whole or not at all, and never overwrites an input.

Lock files let runs take turns, and tell a living run from a killed one. The holder of a lock deletes its file.
"""

import contextlib
import errno
import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshhub.common.buckets.addresses import is_address
from meshhub.common.errors import UsageError, reason_of

_LEFT_BY_A_RUN = re.compile(r"(\.meshhub-[0-9a-f]{12})\.(draft|lock)")

NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # The errors of a file system that has no locks.


def unwritable(target: Path | str, reason: str) -> UsageError:
    return UsageError("hub.output-unwritable", f"cannot write {target}: {reason}")


def require_file_name(option: str, given: str | None) -> None:
    """Refuses a name that is empty or ends in a slash. `Path` would drop the slash and make a file of a folder."""
    if given is not None and (not given or given.endswith("/")):
        raise UsageError("usage.option-value", f"{option} needs the name of a file, not {given!r}")


def refuse_to_overwrite(target: Path, inputs: Iterable[str | Path]) -> None:
    for source in inputs:
        with contextlib.suppress(OSError):
            if target.samefile(source):
                raise UsageError("usage.option-value", f"{target} is one of the inputs; choose another output")


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a draft path beside `target`. What is written there replaces `target` if the block succeeds."""
    if is_address(str(target).replace(":/", "://", 1)):  # `Path` turns `s3://` into `s3:/`.
        raise unwritable(target.name, "only `ingest --into` writes to a bucket; name a file on disk, and upload that")
    try:
        final = Path(os.path.realpath(target))
        if final.exists() and not (final.is_file() or final.is_dir()):
            raise unwritable(target, "it is not a regular file")
        final.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(final.parent)
        with _draft_in(final.parent) as draft:
            yield draft
            if final.is_file():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        raise unwritable(target, reason_of(error)) from error


def write_atomically(target: Path, content: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)


def flush(path: Path) -> None:
    """Waits until a file, or the list of names in a folder, is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


@contextlib.contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """Yields an unused path that is never read as an input. A lock stops other runs from deleting it as abandoned."""
    draft = folder / f".meshhub-{os.urandom(6).hex()}.draft"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(holding(draft.with_suffix(".lock"), wait=True))
        except OSError as error:
            if error.errno not in NO_LOCKS:  # Without locks, no other run can delete the draft either.
                raise
        stack.callback(_remove, draft)
        yield draft


def _remove_abandoned_drafts(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for stem in {found[1] for each in folder.iterdir() if (found := _LEFT_BY_A_RUN.fullmatch(each.name))}:
            with contextlib.suppress(OSError), holding(folder / f"{stem}.lock", wait=False):
                _remove(folder / f"{stem}.draft")


def _remove(draft: Path) -> None:
    Path(f"{draft}.wal").unlink(missing_ok=True)  # DuckDB leaves this log beside an unfinished database.
    if draft.is_dir():
        shutil.rmtree(draft)
    draft.unlink(missing_ok=True)


@contextlib.contextmanager
def holding(lock: Path, *, wait: bool) -> Iterator[None]:
    """Holds the lock during the block. The operating system frees it if the process is killed.

    Unless `wait` is set, this raises `BlockingIOError` when another process holds the lock.
    """
    while True:
        handle = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            _take(handle, lock, wait)
            # If the last holder has deleted the file meanwhile, its lock keeps nobody out, so we try again.
            if _is_at(handle, lock):
                try:
                    yield
                finally:
                    lock.unlink(missing_ok=True)
                return
        finally:
            os.close(handle)


def _take(handle: int, lock: Path, wait: bool) -> None:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        if error.errno in NO_LOCKS:
            lock.unlink(missing_ok=True)
        raise


def _is_at(handle: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(handle), path.lstat())
    except FileNotFoundError:
        return False
