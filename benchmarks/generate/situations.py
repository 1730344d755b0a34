"""A small made-up company, with one of the troubles that someone on call would ask about, or with none.

`desk` takes the requests and asks `support` and `billing`, which both ask `ledger`. The days are those of `clock.py`.
"""

from dataclasses import replace
from typing import NamedTuple

from benchmarks.generate.mesh import MEDIUM, SMALL, Agent, Application, Incident, Mesh, Release, Remote, Tool, Workflow

_REGIONS = ("us-east-1", "eu-west-1", "ap-south-1")
_TENANTS_A_REGION = 4
_FAILURE_SHARE = 0.01  # of each agent's visits, on a good day


class Situation(NamedTuple):
    story: str
    application: str
    incident: Incident
    release: Release | None = None
    batch: Workflow | None = None


_RECONCILE = Workflow("reconcile", (Agent("reconcile-agent", SMALL),), ("Match this payment.",), nightly_share=0.03)

SITUATIONS = {
    "steady": Situation("Nothing happens.", "desk", Incident(0)),
    "region": Situation(
        "support fails in eu-west-1 alone, on 13 October from 06:00 to 18:00.",
        "support",
        Incident(8.25, 8.75, outage_share=1, region="eu-west-1"),
    ),
    "canary": Situation(
        "support 2.4.0 takes a tenth of the traffic from 12 October, and a fifth of its executions fail.",
        "support",
        Incident(0, outage_share=0.19, version="2.4.0"),
        release=Release("2.4.0", day=7, share=0.1),
    ),
    "tool-down": Situation(
        "support's search-articles fails on 13 October from 06:00 to 18:00, and its agent answers without it.",
        "support",
        Incident(8.25, 8.75, failing_tool="search-articles"),
    ),
    "lost-cache": Situation(
        "support's cache hits fall from 60% to 0% on 13 October.", "support", Incident(8, loses_cache=True)
    ),
    "slow-service": Situation(
        "ledger takes eight times as long from 13 October, and its callers wait.", "ledger", Incident(8, slowdown=8)
    ),
    "nightly-batch": Situation(
        "billing's reconcile, which runs at 02:00, fails every night from 13 October.",
        "billing",
        Incident(8, outage_share=1, workflow="reconcile"),
        batch=_RECONCILE,
    ),
}


def situation_mesh(name: str) -> Mesh:
    """Each region has one tenant, since a record can show a region in no other way."""
    situation = SITUATIONS[name]
    ask_ledger = Tool("ask-ledger", 0.6, Remote("ledger", "look-up"))
    desk_tools = (
        Tool("ask-support", 0.9, Remote("support", "answer")),
        Tool("ask-billing", 0.4, Remote("billing", "invoice")),
    )
    support_tools = (Tool("search-articles", 0.8), ask_ledger)
    agents = {
        ("desk", "triage"): Agent("triage-agent", SMALL, desk_tools, _FAILURE_SHARE),
        ("support", "answer"): Agent("answer-agent", MEDIUM, support_tools, _FAILURE_SHARE, cached_share=0.6),
        ("billing", "invoice"): Agent("invoice-agent", SMALL, (ask_ledger,), _FAILURE_SHARE),
        ("ledger", "look-up"): Agent("ledger-agent", SMALL, (Tool("read-accounts", 0.9),), _FAILURE_SHARE),
    }
    applications = []
    for (application, workflow), agent in agents.items():
        is_entry = application == "desk"
        flow = Workflow(workflow, (agent,), ("I was charged twice.",), traffic=is_entry, is_exported=not is_entry)
        steady = Application(application, (flow,), (Release("2.3.0"),))
        applications.append(_troubled(steady, situation) if application == situation.application else steady)
    regions = {f"shop-{region}": region for region in _REGIONS}
    return Mesh(tuple(applications), tuple(regions), regions=regions)


def with_more_tenants(mesh: Mesh) -> Mesh:
    """For spans, which name their region: no one tenant then stands for a region."""
    served = [region for _ in range(_TENANTS_A_REGION) for region in mesh.regions.values()]
    regions = {f"shop-{number:02}": region for number, region in enumerate(served, 1)}
    return replace(mesh, tenants=tuple(regions), regions=regions)


def _troubled(application: Application, situation: Situation) -> Application:
    return replace(
        application,
        incidents=(situation.incident,),
        releases=(*application.releases, *filter(None, [situation.release])),
        workflows=(*application.workflows, *filter(None, [situation.batch])),
    )
