"""`meshhub export`: the views as one DuckDB file, or as a folder of Parquet files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from meshhub.cli.output import JsonFlag, print_result, say
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.atomic import require_file_name
from meshhub.common.errors import UsageError
from meshhub.common.text import counted, well_formed


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    out: Annotated[str, typer.Option(metavar="FILE|DIR", help="The database, or the folder of Parquet files.")],
    form: Annotated[
        Literal["duckdb", "parquet"], typer.Option("--format", help="One database, or a file for each view.")
    ] = "duckdb",
    raw_records: Annotated[
        bool, typer.Option("--raw-records", help="Also copy every record's whole line, with its inputs and outputs.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the views to files that open without meshhub or the inputs.

    Example: meshhub export artifacts/ --out mesh.duckdb
    """
    from meshhub.export.writing import check_target, export, exported_views
    from meshhub.query.scope import scope_keys
    from meshhub.views.catalog import FORMAT_VERSION

    if not out:
        raise UsageError("usage.option-value", "--out needs the name of a file or a folder")
    if form == "duckdb":
        require_file_name("--out", out)
    if form == "duckdb" and out.lower().endswith(".parquet"):
        raise UsageError("usage.option-value", f"--out {out} would hold a DuckDB database; add --format parquet")
    check_target(Path(out), form)
    views = exported_views(raw_records)
    with reader.load(paths) as dataset:
        export(dataset, Path(out), form, views)
        say(
            f"export → {out} ({counted(len(views), 'table')}, {counted(dataset.inputs.records, 'execution')})",
            err=as_json,
        )
        if as_json:
            result = {"format": form, "formatVersion": FORMAT_VERSION, "tables": [view.name for view in views]}
            print_result("export", result | scope_keys(dataset), dataset.warnings, [well_formed(out)])
