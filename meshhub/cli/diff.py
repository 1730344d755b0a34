"""`meshhub diff`: what changed between two hubs, or between two periods of one."""

from typing import Annotated, Any

import typer

from meshhub.cli.output import JsonFlag, print_result, warn
from meshhub.cli.reading import Reader, reads_paths
from meshhub.cli.reports import FormOption, print_report
from meshhub.common.dimensions import Condition, parse_between
from meshhub.common.errors import UsageError
from meshhub.common.settings import Settings, parse_moment
from meshhub.ingest.standard_input import STDIN_PATH
from meshhub.narrowing import require_known_names


@reads_paths
def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A folder or a file.")],
    reader: Reader,
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="A folder or a file. With --split or --between, OLD again.")
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="TIME", help="Take OLD's records from before then, and NEW's from then on.")
    ] = None,
    between: Annotated[
        str | None,
        typer.Option(metavar="KEY=A,B", help="Compare two values of a dimension, such as two versions or regions."),
    ] = None,
    form: FormOption = "text",
    as_json: JsonFlag = False,
) -> None:
    """Compare two folders, periods or versions: what is worse, where that arises, who has it, and what else differs.

    Example: meshhub diff traces/ --application support --between version=2.3.0,2.4.0
    """
    from meshhub.diff.report import difference_report
    from meshhub.diff.result import difference

    if new is None and not (split or between):
        raise UsageError("usage.missing-argument", "diff needs NEW, or --split or --between to divide OLD")
    new = old if new is None else new
    if old == new == STDIN_PATH:
        raise UsageError("usage.option-value", "standard input can be read only once: save it as a file")
    old_bound, new_bound = _bounds(reader.settings, split)
    sides = None if between is None else _sides(reader.settings, between)
    for bound, side in zip((old_bound, new_bound), sides or (), strict=False):
        bound["conditions"] = [*reader.settings.conditions, side]
    with reader.read([old], **old_bound) as before, reader.read([new], **new_bound) as after:
        require_known_names(before, after, between=sides or ())  # together, since a name may be new, or gone
        warn(warnings := list(dict.fromkeys(before.warnings + after.warnings)))
        found = difference(before, after, sides)
        print_report(difference_report(found, is_public=form == "markdown"), form, err=as_json)
        if as_json:
            print_result("diff", found, warnings)


def _sides(settings: Settings, between: str) -> tuple[Condition, Condition]:
    """Where one application is compared, the key is that of its executions, and not of the requests' roots."""
    old, new = parse_between(between)
    if settings.focus and len(settings.focus) == 1 and ":" not in old.key:
        old, new = (each._replace(key=f"{settings.focus[0]}:{each.key}") for each in (old, new))
    if any(each.key == old.key and not each.is_negated for each in settings.conditions):
        raise UsageError("usage.option-value", f"--where and --between both choose values of {old.key}: drop one")
    return old, new


def _bounds(settings: Settings, split: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that `--split` changes, for OLD and for NEW."""
    if not (moment := parse_moment(split, "--split", settings.now)):
        return {}, {}
    if (settings.since and moment <= settings.since) or (settings.until and moment >= settings.until):
        raise UsageError("usage.option-value", f"--split {split} is not between --since and --until")
    return {"until": moment}, {"since": moment}
