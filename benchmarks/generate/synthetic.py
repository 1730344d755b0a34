"""A mesh of any number of applications, shaped like real ones: teams that call each other, and a few that all call."""

from dataclasses import replace
from itertools import product

from benchmarks.generate.clock import DAYS
from benchmarks.generate.draws import Draws, digest
from benchmarks.generate.mesh import (
    LARGE,
    MEDIUM,
    QUICK,
    SMALL,
    Agent,
    Application,
    EvalRun,
    Mcp,
    Mesh,
    Release,
    Remote,
    Router,
    Tool,
    Workflow,
)

_SUBJECTS = ("billing", "catalog", "customer", "delivery", "identity", "inventory", "payments", "supplier", "tax", "hr")
_DUTIES = ("reconciliation", "onboarding", "forecasting", "compliance", "escalation", "enrichment")
_REGIONS = ("emea", "apac", "amer", "latam", "nordic", "dach", "iberia", "anz", "uk", "global")
_NAMES = [
    f"{subject}-{_DUTIES[(duty + turn) % len(_DUTIES)]}-{_REGIONS[(region + duty + turn) % len(_REGIONS)]}"
    for region, duty, (turn, subject) in product(range(len(_REGIONS)), range(len(_DUTIES)), enumerate(_SUBJECTS))
]
_NAME_LENGTH = 40
_JOBS = ("intake", "lookup", "review")
_QUESTIONS = ("What is the state of this case?", "Please check these figures.", "Wer ist dafür zuständig?")
_CASES = tuple(f"case-{number}" for number in range(1, 13))
MOST_APPLICATIONS = len(_NAMES)


def synthetic_mesh(count: int, seed: int, days: int = DAYS) -> Mesh:
    draws = Draws(seed)
    applications = tuple(_application(draws, index, count, days) for index in range(count))
    tenants = tuple(f"tenant-{number:03}" for number in range(1, 201))
    return Mesh(applications, tenants, tree_share=1 / 3, context_characters=200, days=days)


def _name(index: int) -> str:
    """Forty characters, which is about as long as names get: a deployment's id fills what the words leave."""
    return f"{_NAMES[index]}-agents-{digest(_NAMES[index])}"[:_NAME_LENGTH]


def _workflow_name(index: int, job: str) -> str:
    return f"{_NAMES[index]}-{job}-workflow"


def _application(draws: Draws, index: int, count: int, days: int) -> Application:
    def remote(other: int, job: str, share: float) -> Tool:
        target = Remote(_name(other), _workflow_name(other, job), not draws.chance(0.05), timeout_share=0.01)
        return Tool(f"ask-{_NAMES[other]}-{job}-tool", share, target)

    partner, shared = min(index ^ 1, count - 1), draws.favour_first(min(count, 6))
    calls = {
        "intake": [remote(partner, "lookup", 0.5), remote(shared, "review", 0.4)],
        "lookup": [remote(draws.below(count), "review", 0.4)],
        "review": [remote(partner, "lookup", 0.05)],
    }
    if index % 5 == 2:
        calls["intake"].append(remote(index, "lookup", 0.2))
    if index % 4 == 1:
        calls["lookup"].append(Tool("search-tool", 0.4, Mcp("search-mcp-server", _name(0))))
    intake, lookup, review = (_workflow(draws, index, job, calls[job]) for job in _JOBS)
    audit = _workflow(draws, index, "audit", [remote(shared, "review", 0.3)])
    audit = replace(audit, child=_workflow(draws, index, "evidence", []), child_share=0.2)
    traffic = 1 + draws.below(4)
    workflows = (
        replace(intake, traffic=3 * traffic, child=audit, child_share=0.15, pause_share=0.02),
        replace(lookup, traffic=traffic, is_exported=True),
        replace(review, traffic=traffic / 2, is_exported=True),
    )
    breaks = {lookup.name: "costCentre"} if index % 16 == 3 else {}
    minor = draws.below(12)
    return Application(
        _name(index),
        workflows,
        releases=(Release(f"1.{minor}.0"), Release(f"1.{minor + 1}.0", days - 2 - draws.below(6), now_requires=breaks)),
        eval_runs=(EvalRun(intake.name, days - 1, _CASES, _CASES[:2] if index % 12 == 4 else ()),),
        channel_roles=("approvers",),
        mcp_exports=("search-tool",) if index == 0 else (),
        clock_skew_ms=draws.below(80),
    )


def _workflow(draws: Draws, index: int, job: str, calls: list[Tool]) -> Workflow:
    tools = (Tool("read-case-tool", 0.6), Tool("web-search-tool", 0.12, fee_usd=0.005), *calls)
    roles = ("answer", "research", "drafting") if job in _JOBS[:2] else ("answer",)
    agents = tuple(
        Agent(f"{job}-{role}-agent", draws.pick((SMALL, QUICK, MEDIUM, LARGE)), tools, draws.favour_first(60) / 1000)
        for role in roles
    )
    router = Router(f"{job}-router", 300, 0.2, draws.below(30) / 100) if len(agents) > 1 else None
    return Workflow(_workflow_name(index, job), agents, _QUESTIONS, router)
