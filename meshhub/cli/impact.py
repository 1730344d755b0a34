"""`meshhub impact`: who is reached if an application breaks."""

from typing import Annotated

import typer

from meshhub.cli.output import JsonFlag, print_result
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import FormOption, print_report
from meshhub.common.settings import parse_count


@reads_paths
def command(
    broken: Annotated[str, typer.Argument(metavar="APPLICATION", help="The application that breaks.")],
    paths: Paths,
    reader: Reader,
    limit: Annotated[str, typer.Option(metavar="N|all", help="Execution ids in --json, for each workflow.")] = "20",
    form: FormOption = "text",
    as_json: JsonFlag = False,
) -> None:
    """Show who is reached if an application breaks, and which requests really passed through it.

    Example: meshhub impact billing traces/
    """
    from meshhub.impact.reach import impact_of
    from meshhub.impact.report import impact_report

    most = parse_count(limit, "--limit")
    with reader.load(paths) as dataset:
        impact = impact_of(broken, dataset, dataset.inputs.records if most is None else most)
        print_report(impact_report(impact), form, err=as_json)
        if as_json:
            print_result("impact", impact, dataset.warnings)
