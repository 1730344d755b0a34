"""Plants one incident of each kind in a synthetic mesh, in the applications that have the traffic to show it."""

from collections import Counter
from dataclasses import replace

from benchmarks.generate.clock import DAY_MS, iso
from benchmarks.generate.mesh import LARGE, Application, Incident, Mesh, Remote

LEAST_APPLICATIONS = 5


def with_incidents(mesh: Mesh) -> tuple[Mesh, list[str]]:
    """The mesh, and a line about each incident. The most called application has the outage, so that it spreads."""
    most_called = _most_called_first(mesh)
    down, slow = most_called[:2]
    others = sorted(most_called[2:], key=lambda each: -sum(workflow.traffic for workflow in each.workflows))
    dearer, wordy, silent = others[:3]
    weekday = mesh.days // 14 * 7 + 1  # a Tuesday near the middle
    plans = [
        (down, "an outage that passes", Incident(weekday + 0.4, weekday + 2.6, outage_share=0.7)),
        (slow, "a release that is slower", Incident(slow.releases[-1].day, slowdown=3)),
        (dearer, "a release with a dearer model", Incident(dearer.releases[-1].day, model=LARGE, token_growth=2)),
        (wordy, "more tokens, with no release", Incident(weekday - 0.5, token_growth=3)),
        (silent, "traffic that stops", Incident(mesh.days - 5.5, is_silent=True)),
    ]
    incidents = {application.name: (incident,) for application, _, incident in plans}
    applications = tuple(replace(each, incidents=incidents.get(each.name, ())) for each in mesh.applications)
    lines = [f"{each.name}: {words}, from {iso(int(incident.from_day * DAY_MS))}" for each, words, incident in plans]
    return replace(mesh, applications=applications), lines


def _most_called_first(mesh: Mesh) -> list[Application]:
    calls: Counter[str] = Counter()
    for _, workflow in mesh.workflows.values():
        for tool in workflow.agents[0].tools:
            if isinstance(tool.target, Remote):
                calls[tool.target.application] += round(100 * workflow.traffic * tool.share)
    return sorted(mesh.applications, key=lambda each: -calls[each.name])
