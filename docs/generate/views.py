"""The page of views, from the comments in `sql/views`."""

from collections.abc import Iterator

from meshhub.views.catalog import GROUPS, View, public_views

_INTRODUCTION = """
These are what [`meshhub sql`](sql.md), `meshhub export` and [`Hub.sql`](library.md) offer. Later releases may add
views and columns, and keep the names, types and meanings of these. Every view exists, empty, for a hub with no input
of its kind. [SQL](sql.md#keys-money-and-time) explains how to join them and which money can be summed.
"""


def view_lines() -> Iterator[str]:
    views = public_views()
    yield from ("# The views", _INTRODUCTION, "| View | Holds |", "|---|---|")
    yield from (f"| [`{name}`](#{name}) | {view.summary}. |" for name, view in views.items())
    for group, names in GROUPS.items():
        yield from ("", f"## {group}")
        for name in names:
            yield from _section(views[name])


def _section(view: View) -> Iterator[str]:
    yield from ("", f"### {view.name}", "", view.comment, "")
    if view.key:
        yield from ("Key: " + ", ".join(f"`{name}`" for name in view.key) + ".", "")
    yield from ("| Column | Type | Holds |", "|---|---|---|")
    yield from (f"| `{column.name}` | `{column.type}` | {column.comment} |" for column in view.columns)
