"""What the tables hold of an execution that has no line to fetch, such as one made of spans, in a record's form."""

import json
from typing import Any

from meshhub.engine.engine import Engine

_LISTS = {"step": "steps", "tool_call": "toolCalls"}


def rebuilt_record(engine: Engine, node_id: int) -> str:
    nodes: dict[int, dict[str, Any]] = {}
    for node, parent, source, text, errors in engine.tuples("ui/record_parts", node_id=node_id):
        fields = outer = json.loads(text)
        for depth, error in enumerate(errors):
            present = {name: value for name, value in error.items() if value is not None}
            outer = outer.setdefault("cause" if depth else "error", present)
        if source in _LISTS:
            nodes[node][_LISTS[source]].append(fields)
            continue
        nodes[node] = fields | {"steps": [], "toolCalls": [], "children": []}
        if parent is not None:
            nodes[parent]["children"].append(nodes[node])
    return json.dumps(nodes[node_id], ensure_ascii=False)
