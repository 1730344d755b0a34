"""The interactive prompt. A mistake or Ctrl+C ends the statement, never the session."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import duckdb
import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import create_output

from meshhub.common.errors import MeshhubError, UsageError
from meshhub.common.text import table_lines
from meshhub.views.catalog import GROUPS, public_views

_FORMATS = ("table", "csv", "json", "jsonl", "markdown")
_HELP = {
    ".views": "List the views.",
    ".describe VIEW": "Say what a view and its columns hold.",
    ".format NAME": f"Print results as {', '.join(_FORMATS)}.",
    ".help": "Show this.",
    ".quit": "Quit, as Ctrl+D does.",
}


def is_complete(text: str) -> bool:
    """Whether Enter should run the text: a dot command, or SQL ending in a semicolon outside strings and comments."""
    if not text.strip() or text.lstrip().startswith("."):
        return True
    start, kind = [(0, None), *(each for each in duckdb.tokenize(text) if each[1] != duckdb.token_type.comment)][-1]
    return kind == duckdb.token_type.operator and text.encode(errors="replace")[start:].startswith(b";")


class Prompt:
    """`run` prints the results of some SQL in a format, `say` prints a line, and `complain` an error."""

    def __init__(
        self,
        form: str,
        run: Callable[[str, str], None],
        say: Callable[[str], None],
        complain: Callable[[MeshhubError], None],
    ) -> None:
        self._form, self._run, self._say, self._complain = form, run, say, complain

    def converse(self) -> None:
        views = public_views()
        words = {*views, *(column.name for view in views.values() for column in view.columns)}
        session: PromptSession[str] = PromptSession(
            "meshhub> ",
            history=_history(),
            completer=WordCompleter(sorted(words), ignore_case=True),
            complete_while_typing=False,
            multiline=Condition(lambda: not is_complete(get_app().current_buffer.text)),
            prompt_continuation="     ... ",
            output=create_output(always_prefer_tty=True),
        )
        while True:
            try:
                text = session.prompt().strip()
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            if text.rstrip("; ") in (".quit", ".exit"):
                return
            try:
                self._answer(text)
            except KeyboardInterrupt:
                self._say("interrupted")
            except MeshhubError as error:
                self._complain(error)

    def _answer(self, text: str) -> None:
        if text.startswith("."):
            for line in self._command(*text.rstrip(";").split()):
                self._say(line)
        elif text:
            self._run(text, self._form)

    def _command(self, name: str, *arguments: str) -> list[str]:
        views, argument = public_views(), " ".join(arguments).lower()
        if name in (".views", ".tables"):
            rows = ((each, views[each].summary) for names in GROUPS.values() for each in names)
            return table_lines(("view", "holds"), rows)
        if name in (".describe", ".schema"):
            if argument not in views:
                raise UsageError("usage.option-value", f"{name} takes the name of a view; .views lists them")
            return [views[argument].comment, "", *table_lines(("column", "type", "holds"), views[argument].columns)]
        if name in (".format", ".mode"):
            if argument not in _FORMATS:
                raise UsageError("usage.option-value", f"{name} takes one of {', '.join(_FORMATS)}")
            self._form = argument
            return []
        if name == ".help":
            return table_lines(
                ("SQL;", "Run the SQL. Tab completes names. Up and Ctrl+R find earlier SQL."), _HELP.items()
            )
        raise UsageError("usage.unknown-option", f"there is no command {name}; .help lists them")


def _history() -> History:
    """Opens the history of queries. Only its owner may read it, since queries name tenants and quote their data."""
    file = Path(os.environ.get("MESHHUB_HISTORY") or platformdirs.user_state_path("meshhub") / "sql-history")
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(file, os.O_RDWR | os.O_CREAT, 0o600))
        return _ForgivingHistory(file)
    return InMemoryHistory()


class _ForgivingHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with contextlib.suppress(OSError, UnicodeError):  # A full disk must not end the session.
            super().store_string(string)
