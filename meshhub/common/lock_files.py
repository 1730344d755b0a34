"""Lock files, by which runs take turns and tell a living run from a killed one. None stays after its holder is done."""

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # what a file system without locks answers


@contextlib.contextmanager
def holding(lock: Path, *, wait: bool) -> Iterator[None]:
    """Without `wait`, raises `BlockingIOError` if another holds it. The system frees the lock of a killed run."""
    while True:
        handle = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            _take(handle, lock, wait)
            if _is_at(handle, lock):  # else the last holder removed it meanwhile, and it keeps nobody out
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
