"""`meshhub radar`: which model steps could become plain code, and what that would have saved."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import JsonFlag, print_result, say_all, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import print_report
from meshhub.common.errors import UsageError
from meshhub.common.settings import parse_count

_ROWS_FOR_PEOPLE = "50"


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    step: Annotated[
        str | None, typer.Option(metavar="COMPONENT", help="Give this agent's or router's decision table and backtest.")
    ] = None,
    samples: Annotated[
        bool, typer.Option("--samples", help="With --step: an input and an output for each row, from the files.")
    ] = False,
    application: Annotated[str | None, typer.Option(metavar="NAME", help="Only this application's steps.")] = None,
    workflow: Annotated[str | None, typer.Option(metavar="NAME", help="Only this workflow's steps.")] = None,
    limit: Annotated[
        str | None, typer.Option(metavar="N|all", help=f"Rows. Default: {_ROWS_FOR_PEOPLE}, and all in CSV and JSON.")
    ] = None,
    form: Annotated[
        Literal["table", "markdown", "csv", "json"],
        typer.Option("--format", help="json prints the envelope of --json."),
    ] = "table",
    as_json: JsonFlag = False,
) -> None:
    """Rank the model steps that could become plain code, or study one of them.

    Example: meshhub radar artifacts/ --step intent-router --format csv
    """
    from meshhub.radar.report import csv_lines, ranking_report, study_report
    from meshhub.radar.steps import Ranking, lacking_samples, matching_steps, rank, study

    if samples and step is None:
        raise UsageError("usage.option-value", "--samples needs --step")
    as_json = as_json or form == "json"
    is_data = as_json or form == "csv"
    most = parse_count(("all" if is_data else _ROWS_FOR_PEOPLE) if limit is None else limit, "--limit")
    with reader.load(paths) as dataset:
        steps = matching_steps(dataset, application=application, workflow=workflow, component=step)
        result = rank(steps, dataset, most) if step is None else study(steps, dataset, most, samples)
        lacking = lacking_samples(result) if samples and not isinstance(result, Ranking) else []
        warn(lacking)
        report = ranking_report(result) if isinstance(result, Ranking) else study_report(result)
        print_report(report._replace(tables=()) if is_data else report, form, err=is_data)
        if as_json:
            print_result("radar", result, dataset.warnings + lacking)
        elif form == "csv":
            say_all(csv_lines(result, samples))
