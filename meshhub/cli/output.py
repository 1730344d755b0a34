"""Prints results on stdout and everything else on stderr, with control characters in users' text escaped."""

import contextlib
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import msgspec
import typer

from meshhub.common.errors import MeshhubError
from meshhub.common.text import RUNNER_COMMAND, printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON. Other text goes to stderr.")]

_WORKFLOW_COMMAND = re.compile(r"^(\s*):(?=:.*::)")  # GitHub Actions runs a line like `::name::` as a command.
_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]+")


def prepare_streams() -> None:
    """Sets the encodings. A terminal keeps its own, and stdout to a file or a pipe is UTF-8 in every locale."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it, as with `2>&-`.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_data = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_data else None, errors="backslashreplace")


def say(
    line: str = "", *, err: bool = False, color: str | None = None, bold: bool = False, is_command: bool = False
) -> None:
    """Prints one line, in colour only on a terminal.

    A line that a CI runner would take for a command is escaped, unless `is_command` says that it is meant as one.
    """
    text = printable(line) if is_command else _WORKFLOW_COMMAND.sub(r"\1\\x3a", printable(line))
    with _reader_may_leave():
        typer.echo(typer.style(text, fg=color, bold=bold) if color or bold else text, err=err)


def say_all(lines: Iterable[str], *, err: bool = False) -> None:
    for line in lines:
        say(line, err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True, color="yellow")


def print_result(command: str, result: Any, warnings: Sequence[str] = (), created: Sequence[str] = ()) -> None:
    """Prints the JSON envelope of a command that ran to its end. `result` may hold plain values and `Value`s."""
    envelope = {"schema": 1, "ok": True, "command": command, "result": result}
    _print_json(envelope | ({"created": created} if created else {}) | {"warnings": warnings})


def print_failure(command: str, error: MeshhubError) -> None:
    failure = {"code": error.code, "message": printable(error.message)}
    _print_json({"schema": 1, "ok": False, "command": command, "error": failure})


def _print_json(envelope: dict[str, Any]) -> None:
    """Prints JSON in pure ASCII, so that it is the same bytes in every locale and holds no control character."""
    text = msgspec.json.encode(envelope).decode()
    text = RUNNER_COMMAND.sub(_json_escapes, text) if "##" in text else text
    with _reader_may_leave():
        typer.echo(_BEYOND_ASCII.sub(_json_escapes, text))


def _reader_may_leave() -> contextlib.suppress:
    """Ignores a closed pipe, as after `| head`, because a gate must still end with its own exit status."""
    return contextlib.suppress(BrokenPipeError)


def _json_escapes(found: re.Match[str]) -> str:
    return "\\u" + found[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")
