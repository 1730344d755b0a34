"""Lays out `--help`: the commands are grouped by job, and a command's own options stand apart from the shared ones.

Typer can group these only when it draws its help in Rich's boxes, which are hard to read in a pipe or a log.
"""

import inspect
import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

# Each name is a module of this package whose `command` is a function, or a Typer of subcommands.
COMMANDS_BY_JOB = {
    "See what is happening": ("show", "ui"),
    "Find out what went wrong": ("failures", "changes", "tree", "impact"),
    "Understand the bill": ("spend", "radar"),
    "Decide on a release": ("check", "diff", "verdict"),
    "Ask your own questions": ("sql", "export"),
    "Look after the data": ("ingest", "validate", "cache"),
    "Combine readings of your own into a verdict": ("signals",),
}


class GroupedByJob(TyperGroup):
    """The top-level command, whose help lists each command under the job that it does."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands), default=0)  # One width lines up the summaries of all the groups.
        for job, names in COMMANDS_BY_JOB.items():
            rows = [(name.ljust(width), _summary(self.commands[name].help)) for name in names if name in self.commands]
            if rows:
                with formatter.section(job):
                    formatter.write_dl(rows)


class SectionedCommand(TyperCommand):
    """A command whose help lists an option under the heading that its `rich_help_panel` gives, if it has one."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if not (record := parameter.get_help_record(ctx)):
                continue
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((_argument_name(parameter), record[1]))
            else:
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(record)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Writes `PATH...` in the usage line, where Typer would write `{PATH...}...`."""
        arguments = [each for each in self.get_params(ctx) if each.param_type_name == "argument"]
        return ["[OPTIONS]", *map(_argument_name, arguments)]


def _argument_name(argument: Any) -> str:
    return str(argument.metavar or argument.name.upper())


def _summary(help_text: str | None) -> str:
    """The whole first sentence of a command's help. Typer would cut it off at the end of the line."""
    return re.split(r"(?<=\.)\s", inspect.cleandoc(help_text or ""), maxsplit=1)[0]
