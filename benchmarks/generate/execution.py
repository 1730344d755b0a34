"""One execution as it is written down: steps follow each other in time, and what they cost reaches the total."""

from dataclasses import dataclass, field
from typing import Any

from benchmarks.generate.clock import DAY_MS, iso
from benchmarks.generate.draws import digest
from benchmarks.generate.mesh import Application, Workflow
from benchmarks.generate.spend import NO_SPEND, Json, spend


@dataclass(slots=True)
class Request:
    """What the executions of one tree share."""

    tenant: str
    may_call_out: bool
    region: str | None = None
    records: list[Json] = field(default_factory=list)
    has_called_out: bool = False


class Execution:
    def __init__(
        self, request: Request, application: Application, workflow: Workflow, identifier: str, started: int
    ) -> None:
        self.request, self.application, self.workflow, self.id = request, application, workflow, identifier
        self.root_id = identifier
        self.started = self.now = started
        self.release = application.release_on(started // DAY_MS, luck=int(identifier[:4], 16) / 16**4)
        self.incident = application.incident_at(
            started, region=request.region, version=self.release.version, workflow=workflow.name
        )
        self.route: tuple[str, ...] = ()  # the workflows that the request passed on its way here
        self.stall_ms = 0
        self.status = "finished"
        self.input: Any = None
        self.error: Json | None = None
        self.steps: list[Json] = []
        self.tool_calls: list[Json] = []
        self.children: list[Json] = []
        self.trace: list[Json] = []

    def time(self, moment: int) -> str:
        """The moment as this application's clock shows it."""
        return iso(moment + self.application.clock_skew_ms)

    def add_step(
        self, name: str, kind: str, input_hash: str, started: int, trace: list[Json], decision: str | None = None
    ) -> None:
        component = {"name": name, "kind": kind, "schemaHash": digest(name)}
        if kind in ("agent", "router"):
            component["promptHash"] = digest(f"{name} {self.release.version}")
        step = {
            "step": {
                "component": component,
                "nodeId": name,
                "visitNumber": 1,
                "idempotencyKey": f"{self.id}:{name}:1",
                "copyNumber": 1,
                "validationAttempts": 0,
            },
            "inputHash": input_hash,
            "judgeVerdicts": [],
            "guardrailDecisions": [],
            "spend": spend(trace) if trace else NO_SPEND,
            "startedAt": self.time(started),
            "endedAt": self.time(self.now),
        }
        if self.error:
            step["error"] = self.error
        elif decision:
            step["decision"] = decision
        self.steps.append(step)
        self.trace += trace

    def as_child(self) -> Json:
        version = self.release.version
        written = {
            "executionId": self.id,
            "workflow": {
                "name": self.workflow.name,
                "version": version,
                "startedVersion": version,
                "configHash": self.application.config_hash(self.workflow.name, self.release),
            },
            "status": "failed" if self.error else self.status,
            "spend": spend(self.trace[:]),
            "steps": self.steps[:],
            "toolCalls": self.tool_calls,
            "children": self.children,
            "input": self.input,
            "path": [step["step"]["nodeId"] for step in self.steps],
        }
        if self.error:
            written["error"] = self.error
        return written

    def as_record(self) -> Json:
        record = {
            "kind": "agboss.execution-record",
            "schema": 1,
            **self.as_child(),
            "rootExecutionId": self.id,
            "threadId": f"thread-{self.id[:8]}{self.id[-4:]}",
            "tenantId": self.request.tenant,
            "application": {"name": self.application.name, "version": self.release.version},
            "startedAt": self.time(self.started),
        }
        if self.status != "paused":
            record["endedAt"] = self.time(self.now)
        return record


def brief(record: Json) -> Json:
    """The record without its larger payloads, its breakdowns of spend, and the steps that called no model."""

    def without(fields: Json, *keys: str) -> Json:
        return {key: value for key, value in fields.items() if key not in keys}

    def totals(spent: Json) -> Json:
        kept = {key: spent[key] for key in ("totalUsd", "calls", "inputTokens", "outputTokens", "cacheReadTokens")}
        return kept | {"trace": [without(line, "cacheWriteTokens", "category") for line in spent["trace"]]}

    def step_in_brief(step: Json) -> Json:
        named = {"component": without(step["step"]["component"], "schemaHash"), "nodeId": step["step"]["nodeId"]}
        rest = without(step, "judgeVerdicts", "guardrailDecisions", "decision")
        return rest | {"step": named, "spend": without(totals(step["spend"]), "trace")}

    steps = [step_in_brief(step) for step in record["steps"] if step["spend"]["calls"]]
    return without(record, "output", "contexts", "path") | {"spend": totals(record["spend"]), "steps": steps}
