"""The entry to the command line: runs the named command, and reports any failure as one line and an exit status."""

import contextlib
import gc
import importlib
import itertools
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NoReturn

import typer

from meshhub.cli.formats import asks_for_envelope, with_format_option
from meshhub.cli.help import COMMANDS_BY_JOB, GroupedByJob, SectionedCommand
from meshhub.cli.output import prepare_streams, print_failure, say
from meshhub.cli.process import handle_interrupts, set_allocators, share_the_interpreter, spare_imports
from meshhub.common.errors import EXIT_OWN_FAULT, MeshhubError, UsageError, reason_of
from meshhub.common.version import VERSION

COMMANDS = tuple(name for names in COMMANDS_BY_JOB.values() for name in names)
_ENVELOPE_NAMES = {"show": "hub", "ui": "hub"}
_EXIT_INTERRUPTED = 130


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(cls=GroupedByJob, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_meshhub)
    for name in names:
        command = importlib.import_module(f"meshhub.cli.{name}").command
        if isinstance(command, typer.Typer):
            group = typer.Typer(help=command.info.help)
            for each in filter(None, (each.callback for each in command.registered_commands)):
                group.command(cls=SectionedCommand)(with_format_option(name, each))
            app.add_typer(group, name=name)
        else:
            app.command(name, cls=SectionedCommand)(with_format_option(name, command))
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from meshhub.scanner.choice import parser_line

        say(f"meshhub {VERSION}")
        say(parser_line())
        raise typer.Exit


def _meshhub(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See what your AI agents do in production, from their OpenTelemetry traces: what failed and for whom, what it
    cost, and whether you can deploy.

    Example: meshhub show traces/ --html mesh.html

    An application is one service, and the mesh is all of them. A request is all the work that one outside caller set
    off, which is usually one trace. An execution is one application's part of a request.

    `meshhub COMMAND --help` explains a command and its options.
    """


def main(arguments: Sequence[str]) -> int:
    """Runs one command line and gives its exit status."""
    name = arguments[0] if arguments and arguments[0] in COMMANDS else None
    try:
        return _invoke(name, arguments)
    except BrokenPipeError:
        return 0  # The program that reads our output, such as `head`, has all that it wanted.
    except KeyboardInterrupt:
        say("interrupted", err=True)
        return _EXIT_INTERRUPTED
    except Exception as raised:
        error = _coded(raised)
        if error.exit_status == EXIT_OWN_FAULT and os.environ.get("MESHHUB_DEBUG"):
            raise
    with contextlib.suppress(OSError):
        say(str(error), err=True, color="red")
        if asks_for_envelope(name, arguments):
            print_failure(_ENVELOPE_NAMES.get(name or "show", name or ""), error)
            sys.stdout.flush()
    return error.exit_status


def _invoke(name: str | None, arguments: Sequence[str]) -> int:
    # Only the module of the command that was named is imported, to start quickly.
    group = typer.main.get_command(build_app([name] if name else COMMANDS))
    if os.environ.get("_MESHHUB_COMPLETE"):  # The shell asks for completions. Typer prints them and exits.
        group.main([], "meshhub")
    _refuse_options_as_values(group, arguments)
    status = 0
    try:
        with group.make_context("meshhub", list(arguments) or ["--help"]) as context:
            group.invoke(context)
    except typer.Exit as done:
        status = done.exit_code
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.flush()
    return status if arguments else UsageError.exit_status


def _refuse_options_as_values(command: Any, arguments: Sequence[str]) -> None:
    """Refuses `--html --json`, which an unset shell variable can leave. Typer would write a page named --json."""
    for word in arguments:
        command = getattr(command, "commands", {}).get(word, command)
    options = {name: each for each in command.params for name in each.opts if name.startswith("-")}
    for word, following in itertools.pairwise(itertools.takewhile("--".__ne__, arguments)):
        if word in options and not options[word].is_flag and following.partition("=")[0] in options:
            raise UsageError("usage.option-value", f"{word} needs a value, but the option {following} follows it")


def _coded(error: Exception) -> MeshhubError:
    if isinstance(error, MeshhubError):
        return error
    if isinstance(error, typer.TyperException):
        # Typer vendors Click and keeps most of its exception classes private, so we go by their names.
        message = error.format_message()
        code = {
            "NoSuchOption": "usage.unknown-option",
            "MissingParameter": "usage.missing-argument",
            "UsageError": "usage.missing-argument" if message.startswith("Missing") else "usage.unknown-option",
        }.get(type(error).__name__, "usage.option-value")
        if message.startswith("Missing argument") and (context := getattr(error, "ctx", None)):
            # With two arguments, the one that is named as missing may be the one that was given.
            message += f" Usage: {' '.join([context.command_path, *context.command.collect_usage_pieces(context)])}"
        return UsageError(code, " ".join(message.split()))
    if isinstance(error, MemoryError):
        return UsageError("hub.out-of-memory", "out of memory: lower --threads, or give the process more")
    if isinstance(error, OSError) and error.filename is None and error.errno:
        return UsageError("hub.output-unwritable", f"cannot write the output: {reason_of(error)}")
    return MeshhubError("hub.internal", f"{type(error).__name__}: {error} (MESHHUB_DEBUG=1 shows the traceback)")


def run() -> NoReturn:
    """The console script."""
    gc.set_threshold(200_000)  # Imports and result rows make many objects but no cycles, so collect rarely.
    set_allocators()
    share_the_interpreter()
    spare_imports()
    prepare_streams()
    handle_interrupts()
    status = main(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # This was already reported, and Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # This skips the garbage collection at exit.
    sys.exit(status)
