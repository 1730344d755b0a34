"""The page of commands, from their own help."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

import typer

from meshhub.cli.main import build_app
from meshhub.common.options import Options

_SHARED = set(inspect.signature(Options).parameters)
_HABITS = """
- `--format` chooses how a result is printed. `text` and `table` both mean the form for people, and `json` is `--json`.
  The formats of `sql` are those of its rows, and the formats of `export` those of its files.
- On a terminal, tables wrap to its width. In a pipe or a file, a row is one line.
- An output file appears whole or not at all. What a killed run left beside it goes with the next output to that folder.
- `meshhub --install-completion` makes Tab complete commands, options and formats in bash, zsh and fish."""


def command_lines() -> Iterator[str]:
    commands = dict(_leaves("meshhub", typer.main.get_command(build_app())))
    yield from ("# Commands", "", "Every command takes `--help`. [Errors](errors.md) has the exit statuses.")
    yield _HABITS
    yield from (
        "",
        "## Reading paths",
        "",
        "The commands that read traces and other inputs share these options.",
    )
    yield from _table(each for each in commands["meshhub show"].params if each.name in _SHARED)
    for name, command in commands.items():
        reads_paths = {each.name for each in command.params} >= _SHARED
        yield from ("", f"## {name}")
        for paragraph in inspect.cleandoc(command.help).replace("\b\n", "").split("\n\n"):
            if paragraph.startswith("Example"):
                examples = paragraph.partition(":")[2].strip().splitlines()
                yield from ("", "```sh", *(line.strip() for line in examples), "```")
            else:
                yield from ("", paragraph)
        yield from _table(each for each in command.params if not (reads_paths and each.name in _SHARED))
        if reads_paths:
            refused = ", ".join(f"`{each.opts[0]}`" for each in command.params if getattr(each, "hidden", False))
            but = f", but for {refused}" if refused else ""
            yield from ("", f"It also takes the options for [reading paths](#reading-paths){but}.")


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
        return
    for part, subcommand in command.commands.items():
        yield from _leaves(f"{name} {part}", subcommand)


def _table(parameters: Iterable[Any]) -> Iterator[str]:
    yield from ("", "| Takes | Meaning |", "|---|---|")
    context = typer.Context(typer.main.get_command(build_app([])))
    for parameter in parameters:
        spelling, meaning = (cell.replace("|", "\\|") for cell in parameter.get_help_record(context))
        if parameter.param_type_name == "argument":
            spelling = spelling.partition(" ")[0]  # without its Python type
        yield f"| `{spelling}` | {' '.join(meaning.split())} |"
