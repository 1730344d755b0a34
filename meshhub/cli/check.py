"""`meshhub check`: the gate for CI."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import JsonFlag, print_result, say, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import EXIT_GATE

_Text = str | None


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    candidate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Can this snapshot, MCP tool list or agent card be deployed? Only what it breaks fails. Repeatable.",
        ),
    ] = None,
    deployed: Annotated[
        list[str] | None,
        typer.Option(metavar="APP=VERSION", help="The version that runs, if it is not the highest. Repeatable."),
    ] = None,
    canary: Annotated[
        list[str] | None,
        typer.Option(metavar="APP=VERSION", help="Fail if this version is worse than those beside it. Repeatable."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on whatever could not be checked.")] = False,
    max_failure_rate: Annotated[_Text, typer.Option(metavar="PERCENT", help="Per application, such as 5%.")] = None,
    max_dependency_failure_rate: Annotated[
        _Text, typer.Option(metavar="PERCENT", help="Per tool, model, database, queue or host that is called.")
    ] = None,
    max_p95: Annotated[_Text, typer.Option(metavar="DURATION", help="Per application, such as 2.5s.")] = None,
    max_daily_spend: Annotated[
        _Text, typer.Option(metavar="USD", help="Per application and UTC day, with what its callees billed it.")
    ] = None,
    max_lost_pass_hat_k: Annotated[
        _Text, typer.Option(metavar="N", help="Per application, the eval cases that did not pass every run.")
    ] = None,
    max_undeclared_calls: Annotated[
        _Text, typer.Option(metavar="N", help="Per application, the calls that no contract declares.")
    ] = None,
    max_record_age: Annotated[
        _Text, typer.Option(metavar="DURATION", help="Since each application last ran, such as 36h or 7d.")
    ] = None,
    form: Annotated[
        Literal["text", "markdown", "github", "junit"], typer.Option("--format", help="How to print the findings.")
    ] = "text",
    as_json: JsonFlag = False,
) -> None:
    """Gate a build on contracts, limits and canaries. Exits 5 if one fails, or if there is nothing to check.

    Example: meshhub check artifacts/ --candidate describe.json --max-failure-rate 5%
    """
    from meshhub.gate.formats import FORMATS
    from meshhub.gate.request import read_request, require_more_than
    from meshhub.gate.run import run_gate

    flags = {
        "max-failure-rate": max_failure_rate,
        "max-dependency-failure-rate": max_dependency_failure_rate,
        "max-p95": max_p95,
        "max-daily-spend": max_daily_spend,
        "max-lost-pass-hat-k": max_lost_pass_hat_k,
        "max-undeclared-calls": max_undeclared_calls,
        "max-record-age": max_record_age,
    }
    request = read_request(reader.settings.config, flags, candidate or (), deployed or (), canary or ())
    warn(request.warnings)
    require_more_than(request.candidates, paths, reader.settings.exclude)
    with reader.load(paths, set_aside=[each.source.path for each in request.candidates]) as dataset:
        gate = run_gate(dataset, request, strict)
        warnings = request.warnings + dataset.warnings
    for line in FORMATS[form](gate):
        say(line, err=as_json, is_command=form == "github")
    if as_json:
        print_result("check", gate, warnings)
    raise typer.Exit(0 if gate.passed else EXIT_GATE)
