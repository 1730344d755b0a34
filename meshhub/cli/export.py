"""`meshhub export`: the views as one DuckDB file, or as a folder of Parquet files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from meshhub.cli.output import JsonFlag, print_result, say, warn
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.atomic import require_file_name
from meshhub.common.errors import UsageError
from meshhub.common.text import counted, well_formed


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    out: Annotated[
        str, typer.Option(metavar="FILE|DIR", help="The database file to write, or the folder for Parquet.")
    ],
    form: Annotated[
        Literal["duckdb", "parquet"],
        typer.Option("--format", help="One DuckDB database, or a Parquet file for each table."),
    ] = "duckdb",
    raw_records: Annotated[
        bool, typer.Option("--raw-records", help="Also copy each AGBoss record whole, with its inputs and outputs.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Rewrite an export that is also an input, even if that loses data.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the tables of `meshhub sql` to DuckDB or Parquet files, for use in other tools.

    The files open without meshhub or the inputs. meshhub also reads an export, so naming one both as an input and as
    --out adds to it. To keep collecting a lot of data, use `meshhub ingest`.

    Example: meshhub export traces/ --out mesh.duckdb
    """
    from meshhub.export.growing import is_among, refuse_losses, replacement_warnings, taking_turns
    from meshhub.export.writing import check_target, export, exported_views
    from meshhub.formats.database.layout import FORMAT_VERSION, HISTORY_TABLES
    from meshhub.query.scope import missing_lines, scope_keys

    if not out:
        raise UsageError("usage.option-value", "--out needs the name of a file or a folder")
    if form == "duckdb":
        require_file_name("--out", out)
    if form == "duckdb" and out.lower().endswith(".parquet"):
        raise UsageError("usage.option-value", f"--out {out} would hold a DuckDB database; add --format parquet")
    target, views = Path(out), exported_views(raw_records)
    with taking_turns(target, paths, lambda: say(f"waiting for another export to {out}", err=True)):
        check_target(target, form)
        not_there_yet = [] if target.exists() else [each for each in paths if is_among(target, [each])]
        if not_there_yet:
            say(f"{out} does not exist yet, and counts as empty", err=True)
        with reader.load(paths, set_aside=not_there_yet) as dataset:
            if not force:
                refuse_losses(dataset, target, paths, with_raw_records=raw_records)
            warnings = replacement_warnings(dataset, target, paths) + (missing_lines(dataset) if raw_records else [])
            export(dataset, target, form, views)
            warn(warnings)
            tables = [*(view.name for view in views), *HISTORY_TABLES]
            counts = f"{counted(len(tables), 'table')}, {counted(dataset.inputs.records, 'execution')}"
            say(f"export → {out} ({counts})", err=as_json)
            if as_json:
                result = {"format": form, "formatVersion": FORMAT_VERSION, "tables": tables} | scope_keys(dataset)
                print_result("export", result, [*dataset.warnings, *warnings], [well_formed(out)])
