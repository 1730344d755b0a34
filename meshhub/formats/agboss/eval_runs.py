"""Reads the report of `agboss eval run`, checking every field that is kept."""

from typing import Any

import msgspec

from meshhub.common.text import well_formed
from meshhub.common.times import parse_time
from meshhub.formats.agboss.documents import check_format, fields_of
from meshhub.model.declared import EvalCase, EvalRun, EvalSummary
from meshhub.scanner.shapes import FLAG, TEXT, TIME, WHOLE, Maybe, Shape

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


def read_eval_run(document: dict[str, Any], file: str) -> EvalRun:
    """`document` is any decoded object with `"kind": "agboss.eval-run"`."""
    check_format(document, file, "agboss.eval-run", "schemaVersion", _NEWEST_FORMAT)
    run = fields_of(document, _EVAL_RUN, file)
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
    )
