"""`meshhub show`: the whole mesh, in the terminal, as JSON or as a page."""

import functools
import importlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from msgspec.structs import replace

from meshhub.cli.output import JsonFlag, print_result, say, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.cli.reports import FormOption, print_report
from meshhub.common import limits
from meshhub.common.atomic import refuse_to_overwrite, require_file_name, write_atomically
from meshhub.common.settings import parse_count
from meshhub.common.text import format_bytes, well_formed
from meshhub.dataset import Dataset
from meshhub.opened import OpenReading
from meshhub.report.attention import needs_attention
from meshhub.report.text.headlines import headlines
from meshhub.report.text.summary import application_lines, summary_lines, summary_report

_COLORS = {"bad": "red", "warn": "yellow", "info": None}
_MESSAGES_HELP = "Put error messages on the page. They may hold personal data."
_TREES_HELP = f"Draw at most this many trees on the page, or all. Default: {limits.PAGE_TREES}."
# The slowest results. Causes come first, since they need the trees, which most of the others wait for.
_AHEAD = (
    "causes",
    "radar",
    "model_spend",
    "drift",
    "changes",
    "contract_evidence",
    "dependency_evidence",
    "health",
    "canaries",
)


class _Line(NamedTuple):
    text: str
    color: str | None = None
    is_bold: bool = False


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    html: Annotated[str | None, typer.Option("--html", metavar="FILE", help="Write the page to this file.")] = None,
    trees: Annotated[str | None, typer.Option("--trees", metavar="N|all", help=_TREES_HELP)] = None,
    messages: Annotated[bool, typer.Option("--messages", help=_MESSAGES_HELP)] = False,
    form: FormOption = "text",
    as_json: JsonFlag = False,
) -> None:
    """Show what needs attention, and how each application is doing: its calls, failures, speed and cost.

    Example: meshhub show traces/ --html mesh.html
    """
    most_trees = limits.PAGE_TREES if trees is None else parse_count(trees, "--trees")
    require_file_name("--html", html)
    has_page = html is not None
    ahead = [*_AHEAD, *["savings"] * (has_page or as_json), *["days"] * has_page]
    with reader.load(paths, meanwhile=functools.partial(_import_ahead, has_page), ahead=ahead) as dataset:
        is_text = form != "markdown" and not as_json
        size, findings = _kept_text(dataset) if is_text else (summary_lines(dataset) if as_json else [], [])
        written: dict[str, Any] = {}
        if html is not None:
            most_rows = limits.PAGE_TREE_ROWS if trees is None else None
            page_bytes = _write_page(dataset, Path(html), most_trees, most_rows, messages)
            written = {"report": well_formed(html), "bytes": page_bytes}
            size.append(f"report → {html} ({format_bytes(page_bytes)}, self-contained)")
        say_all(size, err=not is_text)
        for line in findings:
            say(line.text, color=line.color, bold=line.is_bold)
        if as_json:
            print_result("hub", _result(dataset) | written, dataset.warnings, [written["report"]] if written else [])
        elif not is_text:
            print_report(summary_report(dataset), form, err=False)


@functools.cache
def _import_ahead(for_page: bool) -> None:
    """Later these would take one core and leave the others idle."""
    importlib.import_module("duckdb")
    if for_page:
        importlib.import_module("meshhub.report.html.page")
        importlib.import_module("meshhub.report.html.rendering").load_templates()


def _write_page(dataset: Dataset, target: Path, trees: int | None, most_rows: int | None, messages: bool) -> int:
    def render() -> bytes:
        from meshhub.report.html.page import static_page  # late, since a page from the cache needs no template

        return static_page(dataset, trees, most_rows=most_rows, messages=messages)

    refuse_to_overwrite(target, (path for source in dataset.sources for path in source.paths))
    page = _kept(dataset.opened, f"page {trees} {most_rows} {messages}", render)
    write_atomically(target, page)
    return len(page)


def _kept_text(dataset: Dataset) -> tuple[list[str], list[_Line]]:
    """The lines that give the size of the mesh, and those that follow them."""

    def render() -> bytes:
        return json.dumps([summary_lines(dataset), list(_findings(dataset))]).encode()

    size, findings = json.loads(_kept(dataset.opened, "text", render))
    return size, [_Line(*each) for each in findings]


def _kept(opened: OpenReading, options: str, render: Callable[[], bytes]) -> bytes:
    """What these files, settings and options gave before, if the cache has it. Else it is rendered now."""
    if not (opened.cache and (identity := opened.identity)):
        return render()
    question = identity + options.encode()
    if (output := opened.cache.recall(question)) is None:
        opened.cache.remember(question, output := render())
    return output


def _findings(dataset: Dataset) -> Iterator[_Line]:
    """The headlines, what else needs attention, and the table of applications."""
    if not dataset.applications:
        return
    if dataset.narrowing:
        yield _Line(f"narrowed to {dataset.narrowing}")
    items = needs_attention(dataset, is_public=False)
    if answers := headlines(dataset, items):
        yield from map(_Line, ["", *answers])
    if not items:
        yield from map(_Line, ["", "Nothing needs attention."])
    elif untold := [item for item in items if not item.headline]:
        yield from (_Line(""), _Line("Needs attention", is_bold=True))
        for item in untold:
            yield _Line(f"  {item.label}: {item.subject}", _COLORS[item.level])
            yield from (_Line(f"    {line}") for line in (item.detail, *item.notes))
    yield from map(_Line, ["", *application_lines(dataset)])


def _result(dataset: Dataset) -> dict[str, Any]:
    return {
        "applications": dataset.snapshots,
        "inputs": dataset.inputs,
        "edges": {"observed": dataset.edges, "declared": dataset.declared_edges},
        "trees": dataset.trees,
        "radar": dataset.radar,
        "health": dataset.health,
        "causes": dataset.causes,
        "dependencies": dataset.dependencies,
        "refusals": dataset.refusals,
        "spend": dataset.spend,
        "federation": dataset.federation,
        "drift": dataset.drift,
        "changes": dataset.changes,
        "canaries": dataset.canaries,
        "savings": dataset.savings,
        **({"forecast": dataset.outlook.forecast} if dataset.outlook.forecast else {}),
        "interfaces": [replace(each, tools=None, card=None) for each in dataset.interfaces],
    }
