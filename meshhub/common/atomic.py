"""An output appears whole or not at all, and never in the place of an input."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshhub.common.errors import UsageError, reason_of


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
    try:
        final = Path(os.path.realpath(target))
        if final.exists() and not (final.is_file() or final.is_dir()):
            raise unwritable(target, "it is not a regular file")
        final.parent.mkdir(parents=True, exist_ok=True)
        # The draft's ending keeps it from being taken for an input, should a kill leave it behind.
        draft = final.with_name(f".meshhub-{os.urandom(6).hex()}.draft")
        try:
            yield draft
            if final.is_file():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(target, reason_of(error)) from error


def write_atomically(target: Path, content: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)
