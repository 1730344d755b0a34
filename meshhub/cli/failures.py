"""`meshhub failures`: where failures began."""

from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import LimitOption, RowsFormOption, most_rows, print_report
from meshhub.report.text.failures import CSV_HEADER, csv_row, failures_report
from meshhub.report.text.layout import csv_lines


@reads_paths
def command(
    paths: Paths, reader: Reader, limit: LimitOption = None, form: RowsFormOption = "text", as_json: JsonFlag = False
) -> None:
    """List the root causes of failures, the one that failed most requests first.

    Example: meshhub failures traces/ --since 7d
    """
    most = most_rows(limit, is_data=as_json or form == "csv")
    with reader.load(paths) as dataset:
        if as_json:
            result = {"causes": dataset.causes[:most], "refusals": dataset.refusals, "inputs": dataset.inputs}
            print_result("failures", result, dataset.warnings)
        elif form == "csv":
            say_all(csv_lines(CSV_HEADER, map(csv_row, dataset.causes[:most])))
        else:
            print_report(failures_report(dataset, most, with_messages=form == "text"), form, err=False)
