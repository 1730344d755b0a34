"""What `agboss eval run --report` would write: a summary that is the count of its cases."""

from benchmarks.generate.clock import DAY_MS, HOUR_MS, iso
from benchmarks.generate.mesh import Application, EvalRun
from benchmarks.generate.spend import Json

_RUNS = 5
_CASE_MS = 21_000


def eval_report(application: Application, run: EvalRun) -> Json:
    release = application.release_on(run.day)
    started = run.day * DAY_MS + 2 * HOUR_MS
    cases = len(run.cases)
    return {
        "kind": "agboss.eval-run",
        "schemaVersion": 5,
        "suite": run.workflow.removesuffix("workflow") + "suite",
        "application": {"name": application.name, "version": release.version},
        "workflow": {"name": run.workflow, "version": release.version},
        "configHash": application.config_hash(run.workflow, release),
        "environment": "ci",
        "runs": _RUNS,
        "startedAt": iso(started),
        "endedAt": iso(started + cases * _CASE_MS),
        "cases": [_case(name, is_unstable=name in run.unstable) for name in run.cases],
        "summary": {
            "cases": cases,
            "passAtK": cases,
            "passHatK": cases - len(run.unstable),
            "unstable": len(run.unstable),
        },
    }


def _case(name: str, is_unstable: bool) -> Json:
    return {
        "name": name,
        "passed": _RUNS - 2 if is_unstable else _RUNS,
        "runs": _RUNS,
        "passAtK": True,
        "passHatK": not is_unstable,
        "isUnstable": is_unstable,
    }
