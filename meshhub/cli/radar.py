"""`meshhub radar`: which model steps could become plain code, and what that would have saved."""

from typing import Annotated, Literal

import typer

from meshhub.cli.output import JsonFlag, print_result, say_all, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import LimitOption, most_rows, print_report
from meshhub.common.errors import UsageError


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    step: Annotated[
        str | None,
        typer.Option(metavar="COMPONENT", help="Study this agent or router: what it decided for each input."),
    ] = None,
    samples: Annotated[
        bool, typer.Option("--samples", help="With --step, also print a real input and output for each row.")
    ] = False,
    application: Annotated[str | None, typer.Option(metavar="NAME", help="Only this application's steps.")] = None,
    workflow: Annotated[str | None, typer.Option(metavar="NAME", help="Only this workflow's steps.")] = None,
    limit: LimitOption = None,
    form: Annotated[
        Literal["table", "markdown", "csv", "json"],
        typer.Option("--format", help="How to print the result."),
    ] = "table",
    as_json: JsonFlag = False,
) -> None:
    """Find the model calls that plain code could replace, and what that would save.

    A step that nearly always makes the same decision for the same input needs no model: a rule or a lookup table would
    do. The radar ranks the steps of your agents by how steady they are and what they cost.

    Example: meshhub radar traces/ --step intent-router --format csv
    """
    from meshhub.radar.report import csv_lines, ranking_report, study_report
    from meshhub.radar.steps import Ranking, lacking_samples, matching_steps, rank, study

    if samples and step is None:
        raise UsageError("usage.option-value", "--samples needs --step")
    as_json = as_json or form == "json"
    is_data = as_json or form == "csv"
    most = most_rows(limit, is_data=is_data)
    with reader.load(paths) as dataset:
        steps = matching_steps(dataset, application=application, workflow=workflow, component=step)
        result = rank(steps, dataset, most) if step is None else study(steps, dataset, most, samples)
        lacking = lacking_samples(result) if samples and not isinstance(result, Ranking) else []
        warn(lacking)
        unpriced = dataset.spend.unpriced_calls
        report = ranking_report(result, unpriced) if isinstance(result, Ranking) else study_report(result, unpriced)
        print_report(report._replace(tables=()) if is_data else report, form, err=is_data)
        if as_json:
            print_result("radar", result, dataset.warnings + lacking)
        elif form == "csv":
            say_all(csv_lines(result, samples))
