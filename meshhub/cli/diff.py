"""`meshhub diff`: what changed between two hubs, or between two periods of one."""

import functools
from typing import Annotated, Any

import typer

from meshhub.cli.output import JsonFlag, print_result
from meshhub.cli.reading import Reader, reads_paths
from meshhub.cli.reports import FormOption, print_report
from meshhub.common.errors import UsageError
from meshhub.common.settings import Settings, parse_moment
from meshhub.ingest.standard_input import STDIN_PATH
from meshhub.narrowing import require_known_names


@reads_paths
def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A folder or a file.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A folder or a file. With --split, it may be OLD again.")],
    reader: Reader,
    split: Annotated[
        str | None, typer.Option(metavar="TIME", help="Take OLD's records from before then, and NEW's from then on.")
    ] = None,
    form: FormOption = "text",
    as_json: JsonFlag = False,
) -> None:
    """Compare two hubs: what was added or removed, problems new or fixed, and figures with their sample sizes.

    Example: meshhub diff last-week/ this-week/ --format markdown
    """
    from meshhub.diff.report import difference_report
    from meshhub.diff.result import difference

    if old == new == STDIN_PATH:
        raise UsageError("usage.option-value", "standard input can be read only once: save it as a file")
    old_bound, new_bound = _bounds(reader.settings, split)
    load = functools.partial(reader.load, checks_names=False)  # a name may be new, or gone
    with load([old], **old_bound) as before, load([new], **new_bound) as after:
        require_known_names(before, after)
        found = difference(before, after)
        print_report(difference_report(found), form, err=as_json)
        if as_json:
            print_result("diff", found, list(dict.fromkeys(before.warnings + after.warnings)))


def _bounds(settings: Settings, split: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that `--split` changes, for OLD and for NEW."""
    if not (moment := parse_moment(split, "--split", settings.now)):
        return {}, {}
    if (settings.since and moment <= settings.since) or (settings.until and moment >= settings.until):
        raise UsageError("usage.option-value", f"--split {split} is not between --since and --until")
    return {"until": moment}, {"since": moment}
