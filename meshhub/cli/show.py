"""`meshhub show`: the whole mesh, in the terminal, as JSON or as a page."""

from typing import Any

from meshhub import Hub
from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.text import counted


@reads_paths
def command(paths: Paths, reader: Reader, as_json: JsonFlag = False) -> None:
    """Show the whole mesh: calls, trees, contracts, health and the radar.

    Example: meshhub show artifacts/ --html mesh.html
    """
    with reader.load(paths) as hub:
        say_all(_summary(hub), err=as_json)
        if as_json:
            print_result("hub", _result(hub), hub.warnings)


def _summary(hub: Hub) -> list[str]:
    workflows = sum(len(snapshot.workflows) for snapshot in hub.core.newest.values())
    candidates = sum(row.is_candidate for row in hub.radar)
    return [
        f"hub: {counted(len(hub.applications), 'application')} · {counted(workflows, 'workflow')}"
        f" · {counted(len(hub.edges), 'observed cross-service edge')}",
        f"{counted(hub.core.trees.count(), 'execution tree')} across applications"
        f" · {counted(candidates, 'crystallization candidate')}",
        f"snapshots {hub.inputs.describe} · eval runs {hub.inputs.eval_runs} · kept executions {hub.inputs.records}",
    ]


def _result(hub: Hub) -> dict[str, Any]:
    return {
        "applications": hub.snapshots,
        "inputs": hub.inputs,
        "edges": {"observed": hub.edges, "declared": hub.declared_edges},
        "trees": hub.trees,
        "radar": hub.radar,
        "health": hub.health,
        "federation": hub.federation,
    }
