"""Lock files, which let runs take turns and tell a living run from a killed one. The holder deletes its file."""

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # The errors of a file system that has no locks.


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
