"""`meshhub changes`: when an application got worse or better, and what else happened then."""

from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import RowsFormOption, print_report
from meshhub.report.text.changes import CSV_HEADER, changes_report, csv_row
from meshhub.report.text.layout import csv_lines


@reads_paths
def command(paths: Paths, reader: Reader, form: RowsFormOption = "text", as_json: JsonFlag = False) -> None:
    """Find when failures, durations or spend moved or traffic stopped, and what else happened then.

    Example: meshhub changes traces/ --since 28d
    """
    with reader.load(paths) as dataset:
        changes = dataset.changes
        if as_json:
            print_result("changes", {"changes": changes, "inputs": dataset.inputs}, dataset.warnings)
        elif form == "csv":
            say_all(csv_lines(CSV_HEADER, map(csv_row, changes)))
        else:
            print_report(changes_report(changes, dataset.inputs, is_public=form == "markdown"), form, err=False)
