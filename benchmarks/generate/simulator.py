"""Plays one request through the mesh, so that caller and receiver tell the same story of every call."""

from benchmarks.generate import faults, payloads
from benchmarks.generate.clock import DAY_MS, HOUR_MS
from benchmarks.generate.draws import Draws, digest
from benchmarks.generate.execution import Execution, Request
from benchmarks.generate.mesh import SMALL, Agent, Application, Mesh, Remote, Tool, Workflow
from benchmarks.generate.spend import Json, charge, model_call

_MOST_HOPS = 4
_TIMEOUT_MS = 15_000
_CANCELLED_SHARE = 0.01
_FATAL_TOOL_SHARE = 0.75  # after the other failed calls, the agent still answers


class Simulator:
    def __init__(self, mesh: Mesh, draws: Draws) -> None:
        self._mesh, self._draws = mesh, draws

    def serve(self, request: Request, owner: Application, workflow: Workflow, moment: int) -> tuple[int, Json] | None:
        """Adds the records of a request from outside to it. If it pauses, gives when it ends and its record then."""
        draws = self._draws
        run = Execution(request, owner, workflow, draws.uuid(), moment)
        self._work(run)
        pauses = not run.error and draws.chance(workflow.pause_share)
        if pauses:
            run.status = "paused"
            request.records.append(self._record(run))
            run.status = "finished"
            run.now += draws.around(2 * HOUR_MS)
        elif draws.chance(_CANCELLED_SHARE):
            run.status = "cancelled"
        self._finish(run)
        if pauses:
            return run.now, self._record(run)
        request.records.append(self._record(run))
        return None

    def _record(self, run: Execution) -> Json:
        record = run.as_record()
        if record["status"] == "finished":
            record["output"] = payloads.answer(self._draws)
        record["scope"] = {"tenantId": run.request.tenant, "environment": "production"}
        if run.request.region:
            record["scope"]["region"] = run.request.region
        record["contexts"] = payloads.contexts(self._draws, self._mesh.context_characters)
        return record

    def _work(self, run: Execution) -> None:
        draws, workflow, router = self._draws, run.workflow, run.workflow.router
        if router and draws.chance(router.common_share):
            topic, noise = draws.favour_first(router.common_inputs), router.noise
            input_hash = digest(f"{workflow.name} {topic}")
            run.input = {"text": workflow.questions[topic % len(workflow.questions)]}
        else:
            topic, noise, input_hash = draws.below(len(workflow.questions)), 0, draws.hash()
            run.input = payloads.request(draws, workflow.questions[topic])
        run.add_step(f"{workflow.name}-start", "workflow-start", input_hash, self._pass(run, 12), [])
        agent = workflow.agents[(topic + draws.chance(noise)) % len(workflow.agents)]
        if router:
            trace = [model_call(draws, router.name, SMALL, "routing", run.incident.token_growth)]
            run.add_step(router.name, "router", input_hash, self._pass(run, 300), trace, f"route:{agent.name}")
        self._visit(run, agent)
        if workflow.child and not run.error and draws.chance(workflow.child_share):
            self._launch(run, workflow.child)

    def _finish(self, run: Execution) -> None:
        if not run.error and run.status == "finished":
            run.add_step(f"{run.workflow.name}-finish", "workflow-finish", self._draws.hash(), self._pass(run, 5), [])

    def _pass(self, run: Execution, typical_ms: int) -> int:
        """Lets some time pass, and gives the moment before."""
        before = run.now
        run.now += int(self._draws.around(typical_ms) * run.incident.slowdown)
        return before

    def _visit(self, run: Execution, agent: Agent) -> None:
        draws, incident = self._draws, run.incident
        model = incident.model or agent.model
        started = self._pass(run, model.typical_ms)
        run.now += run.stall_ms
        cached_share = 0 if incident.loses_cache else agent.cached_share
        trace = [model_call(draws, agent.name, model, "agents", incident.token_growth, cached_share)]
        cause = draws.pick(faults.OWN_FAULTS) if draws.chance(agent.failure_share) else None
        if incident.outage_share and draws.chance(incident.outage_share):
            cause = faults.MODEL_UNAVAILABLE
        for tool in agent.tools:
            if cause or (isinstance(tool.target, Remote) and not self._may_call(run, tool.target)):
                continue
            if draws.chance(tool.share):
                error = self._use(run, agent, tool, trace)
                is_fatal = error and tool.name != incident.failing_tool and draws.chance(_FATAL_TOOL_SHARE)
                cause = error if is_fatal else None
        if cause:
            run.error = faults.step_failed(agent.name, cause)
        elif run.tool_calls:
            self._pass(run, model.typical_ms)
            trace.append(model_call(draws, agent.name, model, "agents", incident.token_growth, cached_share))
        run.add_step(agent.name, "agent", draws.hash(), started, trace, f"answer:{draws.hash()}")

    def _may_call(self, run: Execution, target: Remote) -> bool:
        owner, _ = self._mesh.workflows[target.application, target.workflow]
        return run.request.may_call_out and not owner.incident_at(run.now).is_silent

    def _launch(self, run: Execution, workflow: Workflow) -> None:
        child = Execution(run.request, run.application, workflow, self._draws.uuid(), run.now)
        child.root_id, child.route, child.release = run.root_id, run.route, run.release
        self._work(child)
        self._finish(child)
        run.children.append(child.as_child())
        run.now = child.now
        if child.error:
            run.error = faults.step_failed(workflow.name, child.error)
        run.add_step(workflow.name, "workflow", child.steps[0]["inputHash"], child.started, [])
        run.trace += child.trace

    def _use(self, run: Execution, agent: Agent, tool: Tool, trace: list[Json]) -> Json | None:
        """Makes one tool call, books its cost in `trace`, and gives its error if it has one."""
        key = f"{run.id}:{agent.name}:1:c{len(run.tool_calls) + 1}"
        call: Json = {
            "step": {"component": {"name": tool.name, "kind": "tool"}, "nodeId": agent.name, "idempotencyKey": key},
            "status": "succeeded",
            "input": run.input,
            "startedAt": run.time(run.now),
        }
        run.tool_calls.append(call)
        if isinstance(tool.target, Remote):
            self._call_out(run, tool.target, call, trace)
        else:
            self._pass(run, 240 if tool.target else 60)
            if tool.name == run.incident.failing_tool:
                call.update(status="failed", error=faults.tool_failed(tool.name, faults.UNREACHABLE))
        if tool.fee_usd:
            trace.append(charge(agent.name, tool.name, tool.fee_usd))
        call["endedAt"] = run.time(run.now)
        if "error" not in call:
            call["output"] = payloads.answer(self._draws)
        return call.get("error")

    def _call_out(self, run: Execution, target: Remote, call: Json, trace: list[Json]) -> None:
        draws, step, started = self._draws, call["step"], self._pass(run, 25)
        run.request.has_called_out = True
        owner, workflow = self._mesh.workflows[target.application, target.workflow]
        receiver = Execution(run.request, owner, workflow, draws.uuid(), run.now)
        receiver.route = (*run.route, run.workflow.name)
        remote = {"application": owner.name, "executionId": receiver.id}
        if refusal := _refusal(receiver):
            error = faults.tool_failed(step["component"]["name"], refusal)
            call.update(status="failed", remote=remote | {"refused": True}, error=error)
            return
        is_bad_day = target.timeout_days is None or started // DAY_MS in target.timeout_days
        times_out = is_bad_day and draws.chance(target.timeout_share)
        receiver.stall_ms = _TIMEOUT_MS + draws.around(4000) if times_out else 0
        self._work(receiver)
        self._finish(receiver)
        record = self._record(receiver)
        record["origin"] = _origin(run, step, hops=len(receiver.route))
        run.request.records.append(record)
        if times_out:
            run.now = started + _TIMEOUT_MS
            call.update(status="timed-out", error=faults.TIMEOUT)
            return
        run.now = receiver.now + draws.around(20)
        call["remote"] = remote
        trace.append(charge(step["nodeId"], f"a2a:{owner.name}", record["spend"]["totalUsd"]))
        if receiver.error:
            call.update(status="failed", error=faults.tool_failed(step["component"]["name"], receiver.error))


def _refusal(receiver: Execution) -> Json | None:
    if receiver.workflow.name in receiver.route:
        return faults.LOOP
    if len(receiver.route) > _MOST_HOPS:
        return faults.TOO_FAR
    field = receiver.release.now_requires.get(receiver.workflow.name)
    return faults.missing_field(field) if field else None


def _origin(caller: Execution, step: Json, hops: int) -> Json:
    return {
        "application": caller.application.name,
        "executionId": caller.id,
        "rootExecutionId": caller.root_id,
        "hops": hops,
        "workflow": {"name": caller.workflow.name},
        "step": {
            "component": step["nodeId"],
            "tool": step["component"]["name"],
            "idempotencyKey": step["idempotencyKey"],
        },
    }
