"""Reads the report of `agboss eval run`, checking every field that is kept."""

import contextlib
from typing import Any

import msgspec

from meshhub.common.text import well_formed
from meshhub.common.times import parse_time
from meshhub.formats.agboss.documents import check_format, fields_of
from meshhub.model.declared import Chaos, EvalCase, EvalRun, EvalSummary
from meshhub.scanner.shapes import FLAG, NUMBER, TEXT, TIME, WHOLE, Maybe, Shape, ShapeError, checked

_NEWEST_FORMAT = 5
_EVAL_RUN: Shape = {
    "suite": TEXT,
    "application": {"name": TEXT, "version": TEXT},
    "workflow": {"name": TEXT},
    "runs": WHOLE,
    "startedAt": TIME,
    "endedAt": TIME,
    "configHash": Maybe(TEXT),
    "environment": Maybe(TEXT),
    "summary": {"cases": WHOLE, "passAtK": WHOLE, "passHatK": WHOLE, "unstable": WHOLE},
    "cases": [{"name": TEXT, "passed": WHOLE, "runs": WHOLE, "passAtK": FLAG, "passHatK": FLAG, "isUnstable": FLAG}],
}
# A wrong type in one of these counts as absent, so that no run which once loaded is refused.
_EXPERIMENT: dict[str, Shape] = {"chaos": {"rate": NUMBER, "seed": WHOLE}, "profile": TEXT}


def read_eval_run(document: dict[str, Any], file: str) -> EvalRun:
    """`document` is any decoded object with `"kind": "agboss.eval-run"`."""
    check_format(document, file, "agboss.eval-run", "schemaVersion", _NEWEST_FORMAT)
    run = fields_of(document, _EVAL_RUN, file)
    experiment = _experiment(document)
    return EvalRun(
        file=well_formed(file),
        suite=run["suite"],
        application=run["application"]["name"],
        application_version=run["application"]["version"],
        workflow=run["workflow"]["name"],
        runs=run["runs"],
        started_at=parse_time(run["startedAt"]),
        ended_at=parse_time(run["endedAt"]),
        summary=msgspec.convert(run["summary"], EvalSummary),
        cases=msgspec.convert(run["cases"], list[EvalCase]),
        config_hash=run["configHash"],
        environment=run["environment"],
        chaos=Chaos(**experiment["chaos"]) if "chaos" in experiment else None,
        profile=experiment.get("profile"),
    )


def mistyped_fields(document: dict[str, Any]) -> int:
    """Counts the optional fields that `read_eval_run` ignores because they have the wrong type."""
    return sum(document.get(name) is not None for name in _EXPERIMENT) - len(_experiment(document))


def _experiment(document: dict[str, Any]) -> dict[str, Any]:
    fields = {}
    for name, shape in _EXPERIMENT.items():
        with contextlib.suppress(ShapeError):
            fields[name] = checked(document.get(name), shape)
    return fields
