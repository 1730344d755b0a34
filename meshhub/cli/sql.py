"""`meshhub sql`: a query on the views, from an option, a file, stdin or a prompt."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from meshhub.cli.output import say, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.atomic import refuse_to_overwrite, require_file_name
from meshhub.common.errors import MeshhubError, UsageError
from meshhub.ingest.standard_input import STDIN_PATH

if TYPE_CHECKING:
    from meshhub.query.answering import ScriptRunner

Form = Literal["table", "text", "csv", "tsv", "json", "jsonl", "markdown", "parquet"]


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    query: Annotated[list[str] | None, typer.Option("-c", "--command", metavar="QUERY", help="Run this SQL.")] = None,
    file: Annotated[
        list[str] | None, typer.Option("-f", "--file", metavar="FILE", help="Run the SQL in this file.")
    ] = None,
    asked: Annotated[
        Form | None,
        typer.Option("--format", help="How to write the rows. Default: table, or what the ending of --out names."),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write the result to this file.")] = None,
) -> None:
    """Query requests, model calls, failures and more with SQL.

    The dialect is DuckDB's. Start with the views requests, executions, edges (who calls whom), failures, model_calls
    and spans; `show tables` lists them all. With neither -c nor -f, the SQL is read from standard input, or on a
    terminal from a prompt, where .views and .describe VIEW explain them.

    Example: meshhub sql traces/ -c "select execution_id, duration_ms from requests order by 2 desc limit 5"
    """
    from meshhub.query.answering import ScriptRunner
    from meshhub.query.formats import form_by_ending
    from meshhub.query.scope import missing_lines
    from meshhub.views.failures import QUERY_FAILED

    form = "table" if asked == "text" else asked or form_by_ending(out or "")
    require_file_name("--out", out)
    if form == "parquet" and out is None:
        raise UsageError("usage.option-value", f"--out needs the name of a file to write the {form} to")
    if STDIN_PATH in paths and not query and (file or [STDIN_PATH])[0] == STDIN_PATH:
        raise UsageError(
            "usage.missing-argument", "`-` already reads the data from standard input: give the SQL with -c or -f FILE"
        )
    script = _script(query or [], file or [])
    if script is None and out:
        raise UsageError("usage.missing-argument", "--out needs a query: give -c, -f or one on stdin")
    with reader.load(paths) as dataset:
        if script is None or "raw_records" in script.lower():
            warn(missing_lines(dataset))
        runner = ScriptRunner(dataset)
        try:
            if script is None:
                _converse(runner, form)
            elif out:
                inputs = [path for source in dataset.sources for path in source.paths]
                refuse_to_overwrite(Path(out), [*inputs, *(file or ())])
                runner.save(script, form, Path(out))
            else:
                runner.print(script, form)
        except UsageError as error:
            if error.code != QUERY_FAILED:
                raise
            _complain(error)
            raise typer.Exit(error.exit_status) from None


def _script(queries: list[str], files: list[str]) -> str | None:
    """The SQL to run, from -c, -f or stdin. Returns None if the interactive prompt should open instead."""
    from meshhub.query.answering import read_script

    if len(queries) + len(files) > 1:
        raise UsageError("usage.option-value", "give one -c or one -f; separate several statements with semicolons")
    if queries:
        return queries[0]
    if not files and sys.stdin and sys.stdin.isatty():
        return None
    return read_script(files[0] if files else "-")


def _converse(runner: "ScriptRunner", form: str) -> None:
    from meshhub.query.prompt import Prompt

    say("End SQL with a semicolon. .views lists the views, .help the commands, and Ctrl+D quits.", err=True)
    Prompt(form, runner.print, say, _complain).converse()


def _complain(error: MeshhubError) -> None:
    """Prints an error line by line, because DuckDB's message has a line that points at the mistake in the one above."""
    for line in str(error).split("\n"):
        say(line.rstrip("\r").replace("\t", " "), err=True, color="red")
