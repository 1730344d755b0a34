"""The same facts from meshhub and from the reference, in one form."""

import random
from collections import Counter
from pathlib import Path

import meshhub
from tests.reference.spans import delivery, forests
from tests.reference.spans.calls import tool_spans
from tests.reference.spans.mesh import Mesh
from tests.reference.spans.reading import lines_of

_QUERIES = {
    "executions": "select execution_id, application, workflow, tenant_id, thread_id, user_id, status from executions",
    "calls": "select from_execution_id, from_application, to_application, is_failed from calls",
    "causes": """select execution_id, application, cause_application, cause_code, cause_execution_id, cause_message,
        cause_dependency from failures""",
    "spend": """select root_execution_id, application, count(*), sum(input_tokens), sum(output_tokens),
        round(sum(cost_usd), 9), count_if(cost_source = 'unpriced') from model_calls group by all""",
    "tools": """select execution_id, application, tool from spans
        where role = 'tool' and (execution_id, application, tool, started_at) in (
            select (execution_id, application, tool, started_at) from tool_calls
        )""",
}


def differences(folder, seed, requests):
    """By kind of fact, those that only meshhub gives and those that only the reference does, on a seeded forest."""
    chance = random.Random(seed)
    paths = delivery.write(folder, delivery.delivered(chance, forests.forest(chance, requests)))
    config = Path(folder, "meshhub.toml")
    config.write_text(forests.SETTINGS)
    expected = _of_the_reference(Mesh(lines_of(*paths), forests.SETTINGS))
    with meshhub.load(*paths, config=config, cache=False) as hub:
        found = {name: Counter(hub.sql(query).fetchall()) for name, query in _QUERIES.items()}
        found["housekeeping"] = Counter([hub.inputs.housekeeping or 0])
    assert all(expected.values()), "the forest is too small to have facts of every kind"
    return {name: (found[name] - it, it - found[name]) for name, it in expected.items() if found[name] != it}


def _of_the_reference(mesh):
    def spend(execution):
        usd, input_tokens, output_tokens, unpriced = mesh.spend([execution])
        return calls_by_execution[execution], input_tokens, output_tokens, round(usd, 9), unpriced

    calls_by_execution = Counter(call.span.execution for call in mesh.model_calls)
    facts = {
        "executions": [
            (
                it.id,
                it.application,
                it.workflow,
                it.tenant,
                it.thread,
                it.user,
                "failed" if it.failed_span else "finished",
            )
            for it in mesh.executions
        ],
        "calls": [(it.caller.id, it.caller.application, it.application, it.failed) for it in mesh.crossings],
        "causes": [(it.id, it.application, *cause) for it, cause in mesh.causes.items()],
        "spend": [(it.id, it.application, *spend(it)) for it in calls_by_execution],
        "tools": [(it.id, it.application, span.tool) for it in mesh.executions for span in tool_spans(it)],
        "housekeeping": [len(mesh.housekeeping)],
    }
    return {name: Counter(rows) for name, rows in facts.items()}
