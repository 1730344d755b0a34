"""Gives an engine what dimensions need: the tables that only some formats fill, and the relations behind `--where`."""

from collections.abc import Collection

from meshhub.common.sql_files import sql_text
from meshhub.engine.engine import Engine, path_of, reading_instead
from meshhub.engine.parts import with_rows_of_formats

# Records say nothing of these, so `flat.<name>` has only the rows of `sql/sources/<format>/<name>.sql`.
_ONLY_FROM_FORMATS = {
    "packed_attributes": {
        "record_id": "bigint",
        "environment": "varchar",
        "failed_models": "varchar[]",
        **dict.fromkeys(("of_spans", "of_resource", "of_callers"), "varchar"),
    },
    "scores": {"record_id": "bigint", "name": "varchar", "value": "double"},
    "sendings": {
        **dict.fromkeys(("record_id", "position"), "bigint"),
        "dependency": "varchar",
        **dict.fromkeys(("started_at", "ended_at"), "timestamptz"),
    },
}
_UNMATCHED = "facts.unmatched"
_NO_RECORDS = "select null::bigint as record_id where false"
_NO_VALUES = "select '' as application, '' as key, [''] as nearest where false"
_FILTERED_SCHEMAS = ("staging.", "facts.", "marts.")


def provide_dimensions(engine: Engine, formats: Collection[str], *, has_conditions: bool) -> None:
    """`formats` are those among the inputs that make their rows by SQL."""
    for table, columns in _ONLY_FROM_FORMATS.items():
        nothing = ", ".join(f"null::{kind} as {name}" for name, kind in columns.items())
        engine.provide_query(f"flat.{table}", with_rows_of_formats([f"(select {nothing} where false)"], formats, table))
    if has_conditions:
        _provide_unfiltered(engine, "staging.dimensions", {_UNMATCHED: True})
        engine.provide_query("unfiltered.unmatched", _NO_RECORDS)
    else:
        engine.provide_query(_UNMATCHED, _NO_RECORDS)
        engine.provide_query("facts.asked_values", _NO_VALUES)


def _provide_unfiltered(engine: Engine, relation: str, is_copied: dict[str, bool]) -> bool:
    """Copies the relation into the schema `unfiltered` if `--where` bears on it, and says whether it does.

    `--where` keeps whole requests, but requests are made of the executions that count. So the same SQL first makes
    them of all executions, under other names, and `facts.unmatched` then judges those.
    """
    if relation not in is_copied:
        named = engine.named_by(relation) if relation.startswith(_FILTERED_SCHEMAS) else []
        copied = [each for each in named if _provide_unfiltered(engine, each, is_copied)]
        is_copied[relation] = bool(copied)
        if copied:
            text = reading_instead(sql_text(path_of(relation)), {each: _unfiltered(each) for each in copied})
            engine.provide_query(_unfiltered(relation), text)
    return is_copied[relation]


def _unfiltered(relation: str) -> str:
    return f"unfiltered.{relation.partition('.')[2]}"
