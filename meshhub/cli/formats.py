"""Gives `--format` to every command that prints a result, so that there is one way to ask for a format.

A command declares `as_json: JsonFlag`, and `form` if it has formats besides text. `--format json` is then `--json`,
and `text` and `table` both name the form for people.
"""

import functools
import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args

import typer

_FOR_PEOPLE = ("text", "table")
_OWN_MEANING = ("sql", "export")  # their --format is that of the rows or of the files, and never an envelope


def with_format_option(name: str, command: Callable[..., Any]) -> Callable[..., Any]:
    """The command, taking the shared values of `--format` beside its own."""
    parameters = dict(inspect.signature(command).parameters)
    if name in _OWN_MEANING or "as_json" not in parameters:
        return command
    declared = parameters.get("form")
    choices, option = get_args(declared.annotation) if declared else (Literal["text"], None)
    own, default = get_args(choices), declared.default if declared else "text"
    listed = dict.fromkeys((*own, "json"))
    words = f"{option.help if option else 'How to print the result.'} json is the same as --json."
    accepted: Any = Literal[tuple(listed | dict.fromkeys(_FOR_PEOPLE))]
    shared = Annotated[accepted, typer.Option("--format", metavar="|".join(listed), help=words)]
    parameters["form"] = inspect.Parameter("form", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=shared)

    @functools.wraps(command)
    def with_format(*, form: str, as_json: bool, **options: Any) -> Any:
        if declared:
            options["form"] = form if form in own else default
        return command(as_json=as_json or form == "json", **options)

    ordered = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters.values() if each.name != "form"]
    ordered.insert([each.name for each in ordered].index("as_json"), parameters["form"])
    with_format.__signature__ = inspect.Signature(ordered)  # type: ignore[attr-defined]
    with_format.__annotations__ = {each.name: each.annotation for each in ordered}
    return with_format


def asks_for_envelope(name: str | None, arguments: Sequence[str]) -> bool:
    """Whether a command line, which may not even parse, wants its failure as JSON."""
    as_format = "--format=json" in arguments or ("--format", "json") in itertools.pairwise(arguments)
    return "--json" in arguments or (as_format and name not in _OWN_MEANING)
