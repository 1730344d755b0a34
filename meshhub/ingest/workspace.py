"""A private folder that lasts for one run. If the run is killed, the next one removes it."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import time
import weakref
from pathlib import Path

_PREFIX = "meshhub-run-"
# This file is written once the folder is locked, so that a brand-new folder is not mistaken for an abandoned one.
_HELD = "held"
_LONG_AGO_S = 3600


class Workspace:
    """A locked temporary folder. It is removed when it is closed, when nothing refers to it any more, or at exit."""

    def __init__(self, parent: Path | None = None) -> None:
        parent = parent or Path(tempfile.gettempdir())
        remove_abandoned(parent)
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).absolute()
        lock = os.open(self.path, os.O_RDONLY)
        self.close = weakref.finalize(self, _release, self.path, lock)
        with contextlib.suppress(OSError):  # Without locks, the folder works but is never swept.
            fcntl.flock(lock, fcntl.LOCK_EX)
            (self.path / _HELD).touch()


def _release(path: Path, lock: int) -> None:
    shutil.rmtree(path, ignore_errors=True)
    os.close(lock)


def remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            stack.callback(os.close, lock)
            status = os.fstat(lock)
            was_held = (folder / _HELD).exists() or time.time() - status.st_mtime > _LONG_AGO_S
            if status.st_uid == os.getuid() and was_held:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
