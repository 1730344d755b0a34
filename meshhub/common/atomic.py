"""An output appears whole or not at all, and never in the place of an input."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshhub.common.buckets.addresses import is_address
from meshhub.common.errors import UsageError, reason_of
from meshhub.common.lock_files import NO_LOCKS, holding

_LEFT_BY_A_RUN = re.compile(r"(\.meshhub-[0-9a-f]{12})\.(draft|lock)")


def unwritable(target: Path | str, reason: str) -> UsageError:
    return UsageError("hub.output-unwritable", f"cannot write {target}: {reason}")


def require_file_name(option: str, given: str | None) -> None:
    """`Path` drops a last slash, and would make a file where a folder was meant."""
    if given is not None and (not given or given.endswith("/")):
        raise UsageError("usage.option-value", f"{option} needs the name of a file, not {given!r}")


def refuse_to_overwrite(target: Path, inputs: Iterable[str | Path]) -> None:
    for source in inputs:
        with contextlib.suppress(OSError):
            if target.samefile(source):
                raise UsageError("usage.option-value", f"{target} is one of the inputs; choose another output")


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a path beside `target` to make a file or a folder at, and moves that into place if all goes well."""
    if is_address(str(target).replace(":/", "://", 1)):  # `Path` has made one slash of the two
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


@contextlib.contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A free name that is never taken for an input. While its lock is held, other runs leave it alone."""
    draft = folder / f".meshhub-{os.urandom(6).hex()}.draft"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(holding(draft.with_suffix(".lock"), wait=True))
        except OSError as error:
            if error.errno not in NO_LOCKS:  # without locks no run can take it for abandoned
                raise
        stack.callback(_remove, draft)
        yield draft


def _remove_abandoned_drafts(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for stem in {found[1] for each in folder.iterdir() if (found := _LEFT_BY_A_RUN.fullmatch(each.name))}:
            with contextlib.suppress(OSError), holding(folder / f"{stem}.lock", wait=False):
                _remove(folder / f"{stem}.draft")


def _remove(draft: Path) -> None:
    Path(f"{draft}.wal").unlink(missing_ok=True)  # DuckDB's log of a database in the making
    if draft.is_dir():
        shutil.rmtree(draft)
    draft.unlink(missing_ok=True)
