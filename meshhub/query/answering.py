"""Reads a user's SQL script, runs it, and streams its results to stdout or to a file."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from meshhub.common import limits
from meshhub.common.atomic import replacing
from meshhub.common.errors import UsageError, unreadable
from meshhub.common.small_files import read_small_text
from meshhub.dataset import Dataset
from meshhub.query.files import write_parquet, writing
from meshhub.query.formats import pieces
from meshhub.query.interrupts import on_ctrl_c
from meshhub.query.scope import scope_notes
from meshhub.views.database import Database

_FOR_PEOPLE = ("table", "markdown")  # These show every statement's result. The others show only the last.


class ScriptRunner:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._database = Database(dataset)
        with dataset.engine.connection() as connection:
            self._interrupt = connection.interrupt

    def print(self, script: str, form: str) -> None:
        """Writes the results to stdout. Formats for programs are UTF-8 in a pipe, whatever the locale."""
        on_terminal = sys.stdout.isatty()
        with on_ctrl_c(self._interrupt):
            for piece in self._pieces(script, form, on_terminal):
                if on_terminal or form == "table":
                    sys.stdout.write(piece)
                else:
                    sys.stdout.buffer.write(piece.encode())
                sys.stdout.flush()

    def save(self, script: str, form: str, target: Path) -> None:
        """Writes the results to a file, which is left as it was if anything fails."""
        with replacing(target) as draft, on_ctrl_c(self._interrupt):
            if form == "parquet":
                for result in self._database.results(script, only_last=True):
                    with writing(draft, target):
                        write_parquet(self._dataset, result, draft)
            else:
                with draft.open("w", encoding="utf-8", newline="") as stream:
                    stream.writelines(self._pieces(script, form, on_terminal=False))
                    is_written = stream.tell() > 0 or form == "jsonl"
            if not (draft.exists() if form == "parquet" else is_written):
                raise UsageError("usage.option-value", "nothing to write to --out: the last statement gives no result")

    def _pieces(self, script: str, form: str, on_terminal: bool) -> Iterator[str]:
        notes = scope_notes(self._dataset)
        for number, result in enumerate(self._database.results(script, only_last=form not in _FOR_PEOPLE)):
            if number:
                yield "\n"
            yield from pieces(result, form, notes=notes, on_terminal=on_terminal)


def read_script(path: str) -> str:
    """Reads SQL from a file, or from stdin for `-`. It must be UTF-8, and within the limit on its size."""
    stdin = sys.stdin.buffer if sys.stdin else io.BytesIO()
    name = "stdin" if path == "-" else path
    try:
        return read_small_text(stdin if path == "-" else path, name, limits.QUERY_BYTES)
    except UnicodeDecodeError as error:
        raise unreadable(name, f"it is not UTF-8 (byte {error.start + 1}); save it as UTF-8") from None
