"""`meshhub validate`: every fault in the inputs, in one pass."""

from dataclasses import replace

import typer

from meshhub.cli.config_check import unknown_applications
from meshhub.cli.output import JsonFlag, print_result, say, say_all, warn
from meshhub.cli.progress import progress_bar
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import EXIT_BAD_INPUT, UsageError
from meshhub.common.text import counted


@reads_paths
def command(paths: Paths, reader: Reader, as_json: JsonFlag = False) -> None:
    """List every fault in the inputs. Exits 3 if there is one.

    Example: meshhub validate artifacts/
    """
    from meshhub.report.text.wording import listed
    from meshhub.validate.faults import validate

    if reader.scheduler:
        raise UsageError("usage.option-value", "--scheduler does not apply: validate reads on this machine")
    settings = replace(reader.settings, cache=False)
    with progress_bar() as progress:
        result, warnings = validate(paths, settings, progress)
    if settings.since or settings.until or reader.skip_bad_lines:
        warnings.append("every line was checked: --since, --until and --skip-bad-lines leave nothing out of validate")
    if settings.conditions:
        warnings.append("every line was checked: --where leaves nothing out of validate")
    if settings.tenants or settings.focus:
        warnings.append("every line was checked: --tenant, --application and --team leave nothing out of validate")
    if result.is_valid:
        warnings += unknown_applications(paths, settings)
    warn(warnings)
    if as_json:
        print_result("validate", result, warnings)
    else:
        say_all(f"[{fault.code}] {fault.message}" for fault in result.faults)
    sound = [counted(result.records, "sound record")] if result.records or result.spans is None else []
    sound += [] if result.spans is None else [counted(result.spans, "span")]
    read = f"{listed([counted(len(result.files), 'file'), *sound])} read"
    say(f"{counted(len(result.faults), 'fault') if result.faults else 'no faults'} · {read}", err=as_json)
    raise typer.Exit(0 if result.is_valid else EXIT_BAD_INPUT)
