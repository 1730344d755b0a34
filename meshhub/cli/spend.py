"""`meshhub spend`: what the mesh cost, with each dollar counted once."""

from typing import Annotated

import typer

from meshhub.analysis.spend import spend_keys
from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import LimitOption, RowsFormOption, most_rows, print_report
from meshhub.model.spend import SPEND_KEYS
from meshhub.report.text.layout import csv_lines
from meshhub.report.text.spend import csv_table, markdown_spend_report, spend_report

_BY_HELP = (
    f"Any of {', '.join(SPEND_KEYS)}, or the key of an attribute. entry is the workflow at which the request came in."
    " Default: application."
)


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    by: Annotated[list[str] | None, typer.Option(metavar="KEY[,KEY]", help=_BY_HELP)] = None,
    limit: LimitOption = None,
    form: RowsFormOption = "text",
    as_json: JsonFlag = False,
) -> None:
    """Say what the mesh cost, what the month will cost, and what could be saved.

    Each dollar counts once, so every grouping has the same total.

    Example: meshhub spend traces/ --by tenant,model --since 30d
    """
    keys, most = spend_keys(by or ()), most_rows(limit, is_data=as_json or form == "csv")
    with reader.load(paths) as dataset:
        grouped = dataset.spend_by(keys)
        if as_json:
            result = {"totalUsd": grouped.total_usd, "rows": grouped.rows[:most]}
            forecast = {"forecast": dataset.outlook.forecast} if dataset.outlook.forecast else {}
            rest = {"spend": dataset.spend, **forecast, "savings": dataset.savings, "inputs": dataset.inputs}
            print_result("spend", result | rest, dataset.warnings)
        elif form == "csv":
            header, rows = csv_table(grouped, keys)
            say_all(csv_lines(header, rows[:most]))
        else:
            report = markdown_spend_report if form == "markdown" else spend_report
            print_report(report(dataset, grouped, keys, most), form, err=False)
