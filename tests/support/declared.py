"""Made-up snapshots and eval runs: the least that is valid, with any field set by keyword.

A payload is given as its JSON Schema, or as `dto(name, schema)`. `snapshot` names and hashes each, and lists it in
`contracts.schemas`.
"""

import hashlib
import json

from tests.support.records import at

TEXT = {"type": "string"}
USED_BY = (("flow", "tool"),)


def fields(required=None, /, **properties):
    """An object's schema. Every property is required, unless `required` lists those that are."""
    return {"type": "object", "properties": properties, "required": list(properties if required is None else required)}


def dto(name, schema):
    digest = hashlib.sha256(json.dumps(schema).encode()).hexdigest()
    return {"dto": name, "schemaHash": digest, "jsonSchema": schema}


def _payload(given, name):
    return given if given is None or (isinstance(given, dict) and "dto" in given) else dto(name, given)


def _used_by(pairs):
    return [{"workflow": workflow, "tool": tool} for workflow, tool in pairs]


def a2a_export(skill="skill", *, accepts=TEXT, outputs=None, workflow="flow", **extra):
    """`outputs` maps each finish to its payload."""
    outputs = {"done": TEXT} if outputs is None else outputs
    return {
        "kind": "a2a",
        "expose": "agent",
        "version": "1.0.0",
        "skill": skill,
        "workflow": workflow,
        "input": _payload(accepts, "Accepted"),
        "outputs": [_payload(each, "Answer") | {"finish": finish} for finish, each in outputs.items()],
    } | extra


def mcp_export(tool="lookup", *, expose="mcp", accepts=TEXT, **extra):
    export = {"kind": "mcp", "expose": expose, "version": "1.0.0", "tool": tool}
    return export | {"input": _payload(accepts, "Accepted")} | extra


def _import(sends, expects, used_by):
    return {"usedBy": _used_by(used_by), "input": _payload(sends, "Sent"), "output": _payload(expects, "Expected")}


def a2a_import(
    to, skill="skill", *, client="client", sends=TEXT, expects=TEXT, used_by=USED_BY, finishes=None, **extra
):
    """`to=None` is a foreign agent. `used_by` holds (workflow, tool) pairs."""
    target = to and {"application": to, "skill": skill, "finishes": finishes}
    own = {"kind": "a2a", "client": client, "foreign": to is None, "target": target}
    return own | _import(sends, expects, used_by) | extra


def mcp_import(to, tool="lookup", *, expose="mcp", server="server", sends=TEXT, expects=TEXT, used_by=USED_BY, **extra):
    """`to=None` is a third party's server."""
    own = {"kind": "mcp", "server": server, "tool": tool, "target": to and {"application": to, "expose": expose}}
    return own | _import(sends, expects, used_by) | extra


def workflow(name="flow", *, config_hash="config", nodes=None, tools=(), **extra):
    """`nodes` maps each name to its kind. A tool is a name, or (name, MCP server)."""
    return {
        "name": name,
        "version": "1.0.0",
        "configHash": config_hash,
        "nodes": [{"name": node, "kind": kind} for node, kind in (nodes or {}).items()],
        "tools": [
            {"name": tool, "kind": "local"}
            if isinstance(tool, str)
            else {"name": tool[0], "kind": "mcp", "server": tool[1]}
            for tool in tools
        ],
    } | extra


def snapshot(name, version="1.0.0", *, exports=(), imports=(), workflows=None, roles=(), **application):
    """`contracts=None` gives a snapshot of the earliest kind, which declares nothing."""
    contracts = json.loads(json.dumps({"exports": exports, "imports": imports}))
    schemas = {}
    for contract in contracts["exports"] + contracts["imports"]:
        for payload in (contract.get("input"), contract.get("output"), *contract.get("outputs", ())):
            if payload and "jsonSchema" in payload:
                entry = {"schemaHash": payload["schemaHash"], "jsonSchema": payload.pop("jsonSchema")}
                if schemas.setdefault(payload["dto"], entry) != entry:
                    payload["dto"] += str(len(schemas))  # another schema has the name
                    schemas[payload["dto"]] = entry
    described = {
        "name": name,
        "version": version,
        "channels": [{"name": role, "isRole": True} for role in roles],
        "contracts": contracts | {"schemas": schemas},
    }
    result = {"application": described | application, "workflows": [workflow()] if workflows is None else workflows}
    return {"schema": 1, "ok": True, "command": "describe", "result": result}


def eval_run(application, suite="suite", workflow="flow", *, passed=(3,), runs=3, ended=60, version="1.0.0", **extra):
    """`passed` says, for each case, how many of its `runs` passed. `ended` is in seconds, as for `records.at`."""
    cases = [
        {"name": f"case-{number}", "passed": count, "runs": runs}
        | {"passAtK": count > 0, "passHatK": count == runs, "isUnstable": 0 < count < runs}
        for number, count in enumerate(passed, 1)
    ]
    counted = {"passAtK": "passAtK", "passHatK": "passHatK", "unstable": "isUnstable"}
    return {
        "kind": "agboss.eval-run",
        "schemaVersion": 5,
        "suite": suite,
        "application": {"name": application, "version": version},
        "workflow": {"name": workflow},
        "runs": runs,
        "startedAt": at(ended - 60),
        "endedAt": at(ended),
        "summary": {"cases": len(cases)} | {key: sum(case[flag] for case in cases) for key, flag in counted.items()},
        "cases": cases,
    } | extra


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2) + "\n")
    return path
