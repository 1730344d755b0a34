"""The commands that work on the durable log under a root folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from meshhub.cli.output import JsonFlag
from meshhub.cli.signals.shared import TopologyOption, outcome, report, tier_lines, topology_in, verdict_lines
from meshhub.common.text import counted
from meshhub.signals.reading.spreadsheet import Mark

Root = Annotated[
    Path,
    typer.Option("--root", metavar="DIR", envvar="NOETL_SIGNAL_MESH_STORE_ROOT", help="The folder that holds the log."),
]
At = Annotated[
    int | None,
    typer.Option("--at", metavar="SEQ", min=0, help="Read the log only up to and including this event number."),
]


def append(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="JSON Lines or CSV with device_id, signal_class, value and device_seq. - is standard input.",
        ),
    ],
    root: Root,
    decimal: Annotated[Mark | None, typer.Option(help="The decimal mark of CSV files that leave it unclear.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add the signals in some files to the log. If one is refused, none is added.

    Example: meshhub signals append readings.csv --root mesh/
    """
    from meshhub.signals.events import Batch
    from meshhub.signals.reading.files import batches_of
    from meshhub.signals.reading.text import name_of
    from meshhub.signals.store.appending import append_signals
    from meshhub.signals.store.root import open_root

    warnings: list[str] = []
    filled: set[Path] = set()

    def batches() -> Iterator[Batch]:
        for file in files:
            for batch in batches_of(file, decimal):
                if batch.signals:
                    filled.add(file)
                    yield batch

    with open_root(root, may_create=True, warn=warnings.append) as log:
        done = append_signals(log, batches())
    empty = [f"{name_of(file)} holds no signal" for file in files if file not in filled]
    warnings += empty if filled else ["the input holds no signal"]
    line = (
        f"appended {counted(done.appended, 'signal')}, {done.deduped} already in the log, which ends at seq {done.head}"
    )
    report({"appended": done.appended, "deduped": done.deduped, "head": done.head}, [line], as_json, warnings)


def cascade(root: Root, topology: TopologyOption = None, at: At = None, as_json: JsonFlag = False) -> None:
    """Reduce the logged signals to a verdict, and log every step.

    Example: meshhub signals cascade --root mesh/ --topology site.toml
    """
    from meshhub.signals.mesh import Mesh
    from meshhub.signals.store.root import open_root

    agents = topology_in(topology)
    warnings: list[str] = []
    with open_root(root, warn=warnings.append) as log:
        done = Mesh(log, agents, warnings.append).cascade(at)
    report(
        done.verdict, [] if as_json else tier_lines(done.aggregates) + verdict_lines(done.verdict), as_json, warnings
    )


def replay(root: Root, at: At = None, as_json: JsonFlag = False) -> None:
    """Check the log by computing every verdict in it again. Also prints the log's SHA-256 digest.

    Example: meshhub signals replay --root mesh/
    """
    from meshhub.signals.replay import replay as replay_log
    from meshhub.signals.store.root import open_root

    with open_root(root) as log:
        done = replay_log(log, at)
    last = (
        f"{outcome(done.verdict.value, done.verdict.decision)}, computed again and confirmed"
        if done.verdict
        else "none logged"
    )
    lines = [f"replayed {counted(done.records, 'event')} of the {done.head} in the log", f"digest: {done.digest}"]
    report(done, [*lines, f"verdict: {last}"], as_json)


def checkpoint(root: Root, as_json: JsonFlag = False) -> None:
    """Bring the log's backup copy up to date, and repair it.

    The backup is the folder substrate/ within --root. Copying events there is called sealing, and each file in it is a
    segment.

    Example: meshhub signals checkpoint --root mesh/
    """
    from meshhub.signals.store.root import open_root

    with open_root(root) as log:
        done = log.checkpoint()
    held = f"the backup in substrate/ holds the log up to seq {done.up_to_seq}, in {counted(done.segments, 'segment')}"
    repairs = [f"repaired {counted(done.repaired, 'damaged segment')} from the local log"] if done.repaired else []
    report(done, [f"sealed {counted(done.sealed, 'new event')}; {held}"], as_json, repairs)


def restore(root: Root, as_json: JsonFlag = False) -> None:
    """Rebuild a lost log from its backup copy, substrate/.

    Example: meshhub signals restore --root mesh/
    """
    from meshhub.signals.store.root import restore as restore_root

    done = restore_root(root)
    line = f"restored the log up to seq {done.up_to_seq} from {counted(done.segments, 'segment')}"
    report(done, [f"{line}; any later event had not been backed up, and is not restored"], as_json)
