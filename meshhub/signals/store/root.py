"""Opens and restores the log in a root folder.

`local/` is created whole or not at all. If only the backup is there, no empty log is started: the user must restore.
"""

import contextlib
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from meshhub.common.atomic import flush, replacing
from meshhub.common.errors import InputError, UsageError
from meshhub.common.value import Value
from meshhub.signals.store import database
from meshhub.signals.store.durable import DurableLog
from meshhub.signals.store.log import INSERT, Log
from meshhub.signals.store.substrate import DAMAGED, Substrate

_FILE = "log.sqlite"


class Restored(Value, frozen=True):
    up_to_seq: int
    segments: int


def open_log(root: Path | None, *, may_create: bool = False, warn: Callable[[str], None] = warnings.warn) -> Log:
    """Opens the durable log in the folder `root`, or a new log in memory if that is None."""
    return Log() if root is None else open_root(root, may_create=may_create, warn=warn)


def open_root(root: Path, *, may_create: bool = False, warn: Callable[[str], None] = warnings.warn) -> DurableLog:
    file, substrate = root / "local" / _FILE, Substrate(root / "substrate")
    if not _exists(file):
        _start(root, file, substrate, may_create)
    with contextlib.ExitStack() as on_failure:
        log = on_failure.enter_context(DurableLog(file, substrate, warn))
        log.check_not_behind()
        on_failure.pop_all()
    return log


def _start(root: Path, file: Path, substrate: Substrate, may_create: bool) -> None:
    try:
        if _exists(substrate.manifest) or substrate.has_segments():
            advice = "run `meshhub signals restore` to bring back what was sealed"
            raise InputError("signals.needs-restore", f"{root} has a substrate but no local log: {advice}")
        if not may_create:
            raise InputError("signals.no-store", f"{root} holds no log: `meshhub signals append` starts one")
        if _exists(root) and not root.is_dir():
            raise UsageError("usage.option-value", f"--root {root} is not a folder")
        with _new_local(root):
            pass
    except (InputError, UsageError):
        if not _exists(file):  # If it exists now, another process has just created it.
            raise


def restore(root: Path) -> Restored:
    """Builds `local/` from the substrate alone."""
    substrate = Substrate(root / "substrate")
    if _exists(root / "local" / _FILE):
        advice = "it may hold records that were never sealed, so move it aside first"
        raise UsageError("signals.local-exists", f"{root / 'local'} is still there: {advice}")
    segments = substrate.sealed()
    if not segments and substrate.has_segments():
        raise InputError(DAMAGED, f"{substrate.manifest} is missing or empty, so the segments cannot be trusted")
    if not segments:
        raise InputError(
            "signals.nothing-sealed", f"nothing is sealed in {substrate.folder}, so nothing can be restored"
        )
    with _new_local(root) as file, Log(database.connect(file), root / "local") as log, log.transaction(is_writing=True):
        for segment in segments:
            log.database.executemany(INSERT, substrate.read_segment(segment))
            log.save_span(segment)
    return Restored(segments[-1].last_seq, len(segments))


@contextlib.contextmanager
def _new_local(root: Path) -> Iterator[Path]:
    with database.coded_failures(root / "local"), replacing(root / "local") as draft:
        draft.mkdir()
        database.create(draft / _FILE)
        yield draft / _FILE
        flush(draft)
    flush(root)


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (unlike `Path.exists` it never raises)
