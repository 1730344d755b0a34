"""Picks the eval run that counts for each suite, which is the latest that is not an experiment.

If several runs ended at the same time the worst counts, so the order of the files never decides.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from meshhub.common.times import format_time
from meshhub.model.declared import EvalRun, Suite


def latest_suites(runs: Iterable[EvalRun]) -> dict[str, list[Suite]]:
    """Each application's suites in name order, each with the run that counts."""
    latest = {(run.application, run.suite): run for run in sorted(runs, key=_precedence) if not run.is_experiment}
    suites: dict[str, list[Suite]] = {}
    for (application, _), run in sorted(latest.items()):
        counts = run.summary
        suites.setdefault(application, []).append(
            Suite(
                suite=run.suite,
                workflow=run.workflow,
                file=run.file,
                ended_at=format_time(run.ended_at),
                cases=counts.cases,
                pass_at_k=counts.pass_at_k,
                pass_hat_k=counts.pass_hat_k,
                unstable=counts.unstable,
                runs=run.runs,
            )
        )
    return suites


def _precedence(run: EvalRun) -> tuple[datetime, int, int, int, int, int, str, str]:
    counts = run.summary
    worse = (-counts.pass_hat_k, counts.cases, -counts.pass_at_k, counts.unstable)
    return run.ended_at, *worse, run.runs, run.workflow, run.file


def pass_hat_k_by_workflow(suites: Mapping[str, Sequence[Suite]]) -> dict[tuple[str, str], bool]:
    """Whether every case of every suite passed every time, by application and workflow. One with no suite is absent."""
    passes: dict[tuple[str, str], bool] = {}
    for application, own in suites.items():
        for suite in own:
            key = (application, suite.workflow)
            passes[key] = passes.get(key, True) and suite.always_passes
    return passes
