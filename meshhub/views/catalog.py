"""What each public view promises, read from the comment at the top of its file in `sql/views`.

The comment says what one row is, then `key: a, b`, then lists the columns as `name type: meaning`. A view shows just
those columns, cast to those types, so nothing that its query passes on by accident becomes part of the interface.
"""

import functools
import itertools
import re
from typing import NamedTuple

from meshhub.common.sql_files import sql_text
from meshhub.engine.connection import literal
from meshhub.formats.registry import SQL_FORMATS

RAW_RECORDS = "raw_records"
FORMAT_OF_VIEW = {name: each for each in SQL_FORMATS for name in each.views}

GROUPS = {
    "Facts": (
        "executions", "child_executions", "steps", "tool_calls", "model_calls", "tool_costs", "errors", "calls",
        RAW_RECORDS, *FORMAT_OF_VIEW,
    ),
    "Results": (
        "edges", "health", "daily_health", "daily_spend", "radar", "trees", "tree_executions", "tree_stubs",
        "federation_problems",
    ),
    "Answers": (
        "requests", "failures", "causes", "dependencies", "own_spend", "changes", "canaries", "forecast", "savings",
    ),
    "Declared": ("applications", "workflows", "components", "contracts", "eval_runs", "eval_cases"),
    "The load": ("files", "hub_info"),
}  # fmt: skip

_APPLICATION_COLUMNS = ("application", "from_application", "to_application", "cause_application")
_APPLICATION_LISTS = ("applications", "affected_applications")

_COLUMN = re.compile(r"^--   (\w+)(?: (.+?): (.+))?$", re.MULTILINE)
_KEY = re.compile(r"^-- key: (.+)$", re.MULTILINE)
_PROSE = re.compile(r"^-- (?! |key: )(.+)$", re.MULTILINE)
_CONTINUATION = "\n--       "


class Column(NamedTuple):
    name: str
    type: str
    comment: str


class View(NamedTuple):
    """`key` holds the columns that tell its rows apart."""

    name: str
    comment: str
    key: list[str]
    columns: list[Column]
    query: str

    @property
    def summary(self) -> str:
        """What one row is."""
        return re.split(r"[.:](?: |$)", self.comment)[0]

    @property
    def focused_query(self) -> str:
        """Its rows that touch an application in `given.focus`. Trees are whole, and narrowed where they are listed."""
        names = [column.name for column in self.columns]
        ends = [f"[{name}]" for name in _APPLICATION_COLUMNS if name in names]
        ends += [name for name in _APPLICATION_LISTS if name in names]
        if not ends or "tree_id" in self.key:
            return self.query
        focus = "(select list(application) from given.focus)"
        return f"select * from (\n{self.query}\n) where list_has_any({' || '.join(ends)}, {focus})"

    def comment_statements(self, kind: str, relation: str) -> str:
        """For a `view` or a `table` that has these columns."""
        comments = {f"{kind} {relation}": self.comment}
        comments |= {f'column {relation}."{column.name}"': column.comment for column in self.columns}
        return "".join(f"comment on {target} is {literal(comment)};" for target, comment in comments.items())


@functools.cache
def public_views() -> dict[str, View]:
    shared = {name: Column(name, *rest) for name, *rest in _COLUMN.findall(_header("_shared_columns"))}

    def view(name: str) -> View:
        header = _header(name)
        columns = [Column(*found) if found[1] else shared[found[0]] for found in _COLUMN.findall(header)]
        key = [column for line in _KEY.findall(header) for column in line.split(", ")]
        return View(name, " ".join(_PROSE.findall(header)), key, columns, _text(name))

    return {name: view(name) for names in GROUPS.values() for name in names}


def _text(name: str) -> str:
    own_format = FORMAT_OF_VIEW.get(name)
    return sql_text(f"sources/{own_format.name}/views/{name}" if own_format else f"views/{name}")


def _header(name: str) -> str:
    lines = itertools.takewhile(lambda line: line.startswith("--"), _text(name).splitlines())
    return "\n".join(lines).replace(_CONTINUATION, " ")
