"""What happens to spans on their way into files: some are lost, repeated, late, or given a parent below them."""

import json
from dataclasses import replace
from pathlib import Path

from tests.reference.spans.span import ERROR, UNSET
from tests.support.records import START

FILES = ("c.jsonl", "a.jsonl", "d.jsonl", "b.jsonl")  # in the order that they are named, which is not that of names
_START_MS = int(START.timestamp()) * 1000
_BOXES = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}


def delivered(random, drafts):
    """The spans that arrive, in no order. Half of the traces arrive whole."""
    troubled = {trace for trace in sorted({each.trace for each in drafts}) if random.random() < 0.5}
    arrived = []
    for draft in drafts:
        luck = random.random() if draft.trace in troubled else 1
        if luck < 0.08:
            continue
        if luck < 0.2 and not draft.parent_id and not draft.links:
            draft = replace(draft, parent_id=random.choice([it.id for it in drafts if it.trace == draft.trace]))
        arrived += [draft, _another_copy(random, draft)] if 0.2 <= luck < 0.35 else [draft]
    random.shuffle(arrived)
    return arrived


def _another_copy(random, draft):
    """The same span again, or as it was before it ended, or one that ends with it and says something else."""
    other_status = UNSET if draft.status == ERROR else ERROR
    unfinished = replace(draft, end=draft.start + (draft.end - draft.start) // 2, status=other_status)
    return random.choice((draft, unfinished, replace(draft, status=other_status)))


def _boxed(attributes):
    return [{"key": key, "value": {_BOXES[type(value)]: value}} for key, value in attributes.items()]


def line_of(draft):
    span = {
        "traceId": draft.trace,
        "spanId": draft.id,
        "parentSpanId": draft.parent_id or "",
        "name": draft.name,
        "kind": draft.kind,
        "flags": draft.flags,
        "startTimeUnixNano": str((_START_MS + draft.start) * 10**6),
        "endTimeUnixNano": str((_START_MS + draft.end) * 10**6),
        "attributes": _boxed(draft.attributes),
        "status": {"code": draft.status, "message": draft.message if draft.status == ERROR else ""},
        "events": [{"name": "exception", "attributes": _boxed(draft.exception)}] if draft.exception else [],
        "links": [{"traceId": each.trace, "spanId": each.id} for each in draft.links],
    }
    scoped = {"scope": {"name": draft.scope}, "spans": [span]}
    return {"resourceSpans": [{"resource": {"attributes": _boxed(draft.resource)}, "scopeSpans": [scoped]}]}


def write(folder, drafts):
    """Spreads the spans over several files in their order, and returns the paths in the order to name them."""
    paths = [Path(folder, name) for name in FILES]
    share = -(-len(drafts) // len(paths))
    for number, path in enumerate(paths):
        its = drafts[number * share : (number + 1) * share]
        path.write_text("".join(json.dumps(line_of(each)) + "\n" for each in its))
    return paths
