"""`meshhub ingest`: adds what is new among the inputs to a history."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

import typer

from meshhub.cli.config_check import unknown_applications
from meshhub.cli.output import JsonFlag, print_result, say, warn
from meshhub.cli.progress import progress_bar
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import MeshhubError, UsageError
from meshhub.common.quantities import read_milliseconds
from meshhub.common.text import counted, format_bytes

_Refused = Annotated[list[str] | None, typer.Option(hidden=True)]


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    into: Annotated[str, typer.Option(metavar="DIR", help="The history: a folder, or a prefix in a bucket.")],
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION", help="Drop the requests that were last active longer ago than this, such as 400d."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --keep drop over half of the requests.")] = False,
    as_json: JsonFlag = False,
    since: _Refused = None,
    until: _Refused = None,
    tenant: _Refused = None,
    application: _Refused = None,
    team: _Refused = None,
    where: _Refused = None,
) -> None:
    """Add what is new among the inputs to a history, which outlives them and is an input to every command.

    Example: meshhub ingest s3://bucket/traces/ --into s3://bucket/history --keep 400d
    """
    from meshhub.history.ingesting import ingest

    narrowing = {
        "since": since,
        "until": until,
        "tenant": tenant,
        "application": application,
        "team": team,
        "where": where,
    }
    for name in (name for name, value in narrowing.items() if value):
        advice = (
            "use --keep to drop old requests" if name == "since" else "give it to the command that reads the history"
        )
        raise UsageError(
            "usage.option-value", f"ingest takes no --{name}, since a file is taken whole and only once; {advice}"
        )
    if not into:
        raise UsageError("usage.option-value", "--into needs the name of a folder, or an address in a bucket")
    cut_off = None if keep is None else _cut_off(keep, reader.settings.now)
    with progress_bar() as progress:
        result, warnings = ingest(paths, into, reader.settings, cut_off, is_forced=force, progress=progress)
    try:
        warnings += unknown_applications([into], replace(reader.settings, exclude=()))
    except MeshhubError as error:  # The run has committed, so it must not look as if it had failed.
        warnings.append(f"the files were taken, but the history could not be read to check --config: {error.message}")
    warn(warnings)
    say(f"took {counted(result.new, 'new file', grouped=True)}; {result.known:,} known already", err=as_json)
    for verb, count in (("dropped", result.dropped), ("left out", result.left_out)):
        if count:
            say(f"{verb} {counted(count, 'request', grouped=True)} last active before {result.cut_off}", err=as_json)
    counts = [counted(result.requests, "request", grouped=True), counted(result.executions, "execution", grouped=True)]
    say(f"history → {result.history} ({', '.join(counts)}, {format_bytes(result.bytes)})", err=as_json)
    if as_json:
        print_result("ingest", result, warnings, [result.history])


def _cut_off(keep: str, now: datetime) -> datetime:
    try:
        return now - timedelta(milliseconds=read_milliseconds(keep))
    except ValueError as error:
        raise UsageError("usage.option-value", f"--keep {keep!r} {error}") from None
    except OverflowError:
        raise UsageError("usage.option-value", f"--keep {keep!r} reaches back before the year 1") from None
