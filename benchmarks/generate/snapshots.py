"""What `agboss describe --json` would say of one release: its workflows, and contracts that match its calls."""

import json

from benchmarks.generate.draws import digest
from benchmarks.generate.mesh import SMALL, Application, Foreign, Mcp, Release, Remote, Tool, Workflow
from benchmarks.generate.spend import Json


def snapshot(application: Application, release: Release) -> Json:
    workflows = [workflow for root in application.workflows for workflow in root.with_children()]
    described = {
        "name": application.name,
        "version": release.version,
        "workflows": [workflow.name for workflow in application.workflows],
        "channels": [{"name": role, "isRole": True} for role in application.channel_roles],
        "contracts": _Contracts(application, release).of(workflows),
    }
    result = {"application": described, "workflows": [_workflow(application, release, one) for one in workflows]}
    return {"schema": 1, "ok": True, "command": "describe", "result": result, "warnings": []}


def _tools(workflow: Workflow) -> list[Tool]:
    return list({tool.name: tool for agent in workflow.agents for tool in agent.tools}.values())


def _workflow(application: Application, release: Release, workflow: Workflow) -> Json:
    nodes: list[Json] = [{"name": f"{workflow.name}-start", "kind": "workflow-start"}]
    if workflow.router:
        nodes.append({"name": workflow.router.name, "kind": "router", "router": {"model": SMALL.name}})
    nodes += [{"name": one.name, "kind": "agent", "agent": {"model": one.model.name}} for one in workflow.agents]
    if workflow.child:
        nodes.append({"name": workflow.child.name, "kind": "workflow"})
    nodes.append({"name": f"{workflow.name}-finish", "kind": "workflow-finish"})
    return {
        "name": workflow.name,
        "version": release.version,
        "configHash": application.config_hash(workflow.name, release),
        "nodes": nodes,
        "tools": [
            {"name": tool.name, "kind": "mcp", "server": tool.target.server}
            if isinstance(tool.target, Mcp)
            else {"name": tool.name, "kind": "local"}
            for tool in _tools(workflow)
        ],
    }


class _Contracts:
    def __init__(self, application: Application, release: Release) -> None:
        self._application, self._release = application, release
        self._schemas: Json = {}

    def of(self, workflows: list[Workflow]) -> Json:
        exports = [self._skill(workflow.name) for workflow in workflows if workflow.is_exported]
        exports += [self._mcp_tool(tool) for tool in self._application.mcp_exports]
        imports: dict[str, Json] = {}
        for workflow in workflows:
            for tool in _tools(workflow):
                if contract := self._import(tool):
                    shared = imports.setdefault(json.dumps(contract), contract | {"usedBy": []})
                    shared["usedBy"].append({"workflow": workflow.name, "tool": tool.name})
        return {"exports": exports, "imports": list(imports.values()), "schemas": self._schemas}

    def _skill(self, workflow: str) -> Json:
        return {
            "kind": "a2a",
            "expose": self._application.name,
            "version": self._release.version,
            "skill": f"{workflow}-start",
            "workflow": workflow,
            "input": self._request(workflow, self._release.now_requires.get(workflow)),
            "outputs": [{"finish": f"{workflow}-finish", **self._answer(workflow)}],
        }

    def _mcp_tool(self, tool: str) -> Json:
        expose, version = f"{self._application.name}-mcp", self._release.version
        return {"kind": "mcp", "expose": expose, "version": version, "tool": tool, "input": self._request(tool)}

    def _import(self, tool: Tool) -> Json | None:
        match tool.target:
            case Remote(application, workflow, is_declared=True):
                return {
                    "kind": "a2a",
                    "client": f"{_stem(workflow)}-client",
                    "foreign": False,
                    "target": {"application": application, "skill": f"{workflow}-start"},
                    "input": self._request(workflow),
                    "output": self._answer(workflow),
                }
            case Foreign(client):
                return {"kind": "a2a", "client": client, "foreign": True, "target": None, "input": None, "output": None}
            case Mcp(server, application):
                return {
                    "kind": "mcp",
                    "server": server,
                    "tool": tool.name,
                    "target": {"application": application, "expose": f"{application}-mcp"} if application else None,
                    "input": self._request(tool.name),
                    "output": self._answer(tool.name),
                }
        return None

    def _request(self, subject: str, added_field: str | None = None) -> Json:
        required = ["text", added_field] if added_field else ["text"]
        return self._dto(subject, "Request", {name: {"type": "string"} for name in [*required, "reference"]}, required)

    def _answer(self, subject: str) -> Json:
        properties = {"summary": {"type": "string"}, "confidence": {"type": "number", "minimum": 0, "maximum": 1}}
        return self._dto(subject, "Answer", properties, ["summary"])

    def _dto(self, subject: str, role: str, properties: Json, required: list[str]) -> Json:
        name = _stem(subject).title().replace("-", "") + role + "Dto"
        schema = {"type": "object", "properties": properties, "required": required}
        schema_hash = digest(json.dumps(schema))
        self._schemas[name] = {"schemaHash": schema_hash, "jsonSchema": schema}
        return {"dto": name, "schemaHash": schema_hash}


def _stem(name: str) -> str:
    return name.removesuffix("-workflow").removesuffix("-tool")
