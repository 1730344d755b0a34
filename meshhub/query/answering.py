"""Runs a script and writes its results out as they come. A file gets all of them or is left as it was."""

import sys
from collections.abc import Iterator
from pathlib import Path

from meshhub.common.atomic import replacing
from meshhub.common.errors import UsageError
from meshhub.dataset import Dataset
from meshhub.query.files import write_parquet, writing
from meshhub.query.formats import pieces
from meshhub.query.interrupts import on_ctrl_c
from meshhub.query.scope import scope_notes
from meshhub.views.database import Database

_FOR_PEOPLE = ("table", "markdown")  # these can hold several results; the others hold the last statement's


class Answerer:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._database = Database(dataset)
        with dataset.engine.connection() as connection:
            self._interrupt = connection.interrupt

    def print(self, script: str, form: str) -> None:
        """Data for a program is UTF-8 in any locale."""
        on_terminal = sys.stdout.isatty()
        with on_ctrl_c(self._interrupt):
            for piece in self._pieces(script, form, on_terminal):
                if on_terminal or form == "table":
                    sys.stdout.write(piece)
                else:
                    sys.stdout.buffer.write(piece.encode())
                sys.stdout.flush()

    def save(self, script: str, form: str, target: Path) -> None:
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
