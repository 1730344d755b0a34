"""Guards against data loss when an export is rewritten from itself, since it may be the only copy of its data."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from meshhub.common.atomic import holding, unwritable
from meshhub.common.errors import UsageError, reason_of
from meshhub.common.text import counted
from meshhub.dataset import Dataset
from meshhub.formats.database.exports import Export, executions_in
from meshhub.formats.database.layout import HISTORY_TABLES, PARQUET_MARKER
from meshhub.ingest.sources import Source
from meshhub.model.inputs import chosen_by
from meshhub.views.catalog import RAW_RECORDS, public_views


def beside(target: Path, ending: str) -> Path:
    """A hidden path in the target's folder. Every run gets the same path for the same target and ending."""
    final = Path(os.path.realpath(target))
    return final.with_name(f".meshhub-{hashlib.sha256(os.fsencode(final.name)).hexdigest()[:16]}.{ending}")


def is_among(target: Path, paths: Sequence[str]) -> bool:
    return os.path.realpath(target) in map(os.path.realpath, paths)


@contextlib.contextmanager
def taking_turns(target: Path, paths: Sequence[str], say_waiting: Callable[[], object]) -> Iterator[None]:
    """Locks the target against other exports. Hold it from before the inputs are read until the target is replaced."""
    lock, aside = beside(target, "lock"), beside(target, "old")
    with contextlib.ExitStack() as stack:
        try:
            if is_among(target, paths):
                lock.parent.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(holding(lock, wait=False))
            except BlockingIOError:
                say_waiting()
                stack.enter_context(holding(lock, wait=True))
            if aside.is_dir():  # An earlier run was killed after it moved the old folder aside.
                drop_or_restore(aside, Path(os.path.realpath(target)))
        except OSError as error:
            if is_among(target, paths):  # Only an export that is also an input can lose data without the lock.
                raise unwritable(target, reason_of(error)) from None
        yield


def drop_or_restore(aside: Path, folder: Path) -> None:
    """Deletes the old folder that was moved `aside` if its replacement is in place, and otherwise moves it back."""
    if folder.exists():
        shutil.rmtree(aside, ignore_errors=True)
    else:
        aside.rename(folder)


def export_at(dataset: Dataset, target: Path) -> Export | None:
    """The export that was read from the target, if it is one of the inputs."""
    return next((export for source, export in dataset.reading.exports.items() if _is_at(source, target)), None)


def refuse_losses(dataset: Dataset, target: Path, paths: Sequence[str], *, with_raw_records: bool) -> None:
    """Refuses to rewrite an export that is also an input, if the new one would hold less.

    Repeating the narrowing that the export was made with, such as the same --tenant, loses nothing and is allowed.
    """
    earlier, chosen = export_at(dataset, target), chosen_by(dataset.settings)
    is_read = any(_is_at(source, target) for source in dataset.sources if source.is_named)
    if not is_read and is_among(target, paths) and _file_of(target).exists():
        loss = "--exclude leaves it out, so all that it holds would be lost"
    elif earlier and (dataset.window or chosen not in (None, earlier.narrowed_to)):
        loss = f"keeping only {dataset.window or chosen} would drop the rest for good"
    elif earlier and RAW_RECORDS in earlier.tables and not with_raw_records:
        loss = "without --raw-records its raw_records would be lost"
    else:
        return
    raise UsageError("usage.option-value", f"{target} is an input as well, and {loss}; add --force if you mean that")


def replacement_warnings(dataset: Dataset, target: Path, paths: Sequence[str]) -> list[str]:
    """Warns of what will be lost when the export that is now at `target` is replaced."""
    warnings, earlier, kept = [], export_at(dataset, target), dataset.inputs.records
    # An export inside an input folder looks like an input, but exports are read only when they are named.
    seems_read = not earlier and any(Path(each).resolve() in target.resolve().parents for each in paths)
    if (seems_read or not kept) and (held := executions_in(_file_of(target), is_parquet=target.is_dir())) > kept:
        advice = "; an export is read only where you name it" if seems_read else ""
        problem = f"held {counted(held, 'execution')}, and is replaced by an export with {kept or 'none'}"
        warnings.append(f"{target}: {problem}{advice}")
    if own := sorted(earlier.tables - public_views().keys() - HISTORY_TABLES.keys() if earlier else ()):
        warnings.append(f"{target}: tables that meshhub did not write are not kept: {', '.join(own)}")
    return warnings


def _file_of(target: Path) -> Path:
    return target / PARQUET_MARKER if target.is_dir() else target


def _is_at(source: Source, target: Path) -> bool:
    return not source.kept_in and os.path.realpath(source.path) == os.path.realpath(_file_of(target))
