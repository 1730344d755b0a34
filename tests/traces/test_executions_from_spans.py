"""Which spans start an execution, what it is called, why it failed, and whom it called."""

import json

import pytest

import meshhub
from tests.support.spans import CLIENT, SERVER, agent, cases_file, chat, execution_id, span, tool, trace_id

HTTP = {"http.request.method": "POST"}
TYPE, STATUS = "error.type", "http.response.status_code"
RAISED = [{"name": "exception", "attributes": [{"key": "exception.type", "value": {"stringValue": "a.b.Raised"}}]}]

# By case: its spans, and for each the number of the span that starts its execution.
STARTS = {
    "nested-servers": ([span(1, kind=SERVER), span(2, 1, HTTP, kind=SERVER, flags=0x100)], [1, 1]),
    "remote-parent": ([span(1), span(2, 1, flags=0x301), span(3, 2)], [1, 2, 2]),
    "orphan-enclosed": ([span(1), span(2, 99, at=(1, 2)), span(3, 2)], [1, 1, 1]),
    "orphan-outside": ([span(1), span(2, 99, at=(9, 11))], [1, 2]),
    "orphan-in-two": ([span(1), span(2), span(3, 99, at=(1, 2))], [1, 2, 3]),
    "orphan-serving": ([span(1), span(2, 99, HTTP, at=(1, 2), kind=SERVER)], [1, 2]),
    "cycle": ([span(1, 3), span(2, 1, at=(1, 2)), span(3, 2, at=(1, 2)), span(4, 3)], [1, 1, 1, 1]),
    "own-parent": ([span(1, 1)], [1]),
}
WORKFLOWS = {
    "stated": ([span(1, None, agent("a")), span(2, 1, {"gen_ai.workflow.name": "flow"})], "flow"),
    "outermost": ([span(1), span(2, 1, agent("outer"), at=(1, 9)), span(3, 2, agent("inner"))], "outer"),
    "default-name": ([span(1, None, agent("Agent workflow"), name="Agent workflow"), span(2, 1, agent("a"))], "a"),
    "agent-span": ([span(1), span(2, 1, {"traceloop.span.kind": "agent"}, name="planner")], "planner"),
    "route": ([span(1, None, HTTP | {"http.route": "/ask/{user}"})], "POST /ask/{user}"),
    "path": ([span(1, name="GET /v1/orders/42/7c9e6679-7425-40de-944b-e07fc1f90ae7")], "GET /v1/orders/{id}/{id}"),
}
_FAILED_AGENT = [span(1), span(2, 1, agent("a") | {TYPE: "Outer"}, error="outer")]
# By case: its spans, and its error's code and message.
ERRORS = {
    "handled": ([span(1), span(2, 1, agent("a")), span(3, 2, agent("b"), error="no")], None),
    "innermost": ([*_FAILED_AGENT, span(3, 2, {TYPE: "x.y.Inner"}, error="inner")], ("Inner", "inner")),
    "ended-last": (
        [*_FAILED_AGENT, span(3, 2, {TYPE: "Last"}, error="last"), span(4, 2, {TYPE: "First"}, at=(0, 1), error="1")],
        ("Last", "last"),
    ),
    "says-nothing": ([*_FAILED_AGENT, span(3, 2, {TYPE: "_OTHER"}, error="")], ("Outer", "outer")),
    "http-send": (
        [
            span(1, error=""),
            span(2, 1, at=(0, 1), error="real", events=RAISED),
            span(3, 1, name="/ http send", error=""),
        ],
        ("Raised", "real"),
    ),
    "status": ([span(1, None, {TYPE: "503", STATUS: 503}, error="")], ("http.503", None)),
    "no-clue": ([span(1, error="")], ("unknown", None)),
}
_BROKEN = span(9, 3, {TYPE: "Deep"}, error="deep", service="receiver", name="serve")
_ASKED = [span(2, 1, tool("ask")), span(3, 2, kind=CLIENT, error="500"), _BROKEN]
# By case: its spans, and its call's tool, whether that failed, and the root cause of its own failure.
CALLS = {
    "to-blame": ([span(1, error=""), span(2, 1, tool("ask"), error=""), *_ASKED[1:]], ("ask", True, "Deep")),
    "silent-tool": ([span(1, None, {TYPE: "Own"}, error=""), *_ASKED], ("ask", True, "Deep")),
    "off-the-path": (
        [span(1, None, {TYPE: "Own"}, error=""), span(2, 1, tool("ask"), status={"code": 1}), *_ASKED[1:]],
        ("ask", True, "Own"),
    ),
    "receiver-tells": ([span(1), span(3, 1), _BROKEN], ("serve", True, None)),
    "caller-tells": ([span(1), span(3, 1, status={"code": 1}), _BROKEN], ("serve", False, None)),
    "enclosing-tool": (
        [span(1), span(2, 1, tool("ask")), span(3, 1, at=(1, 2), kind=CLIENT), _BROKEN],
        ("ask", True, None),
    ),
    "two-tools": (
        [span(1), span(2, 1, tool("a")), span(4, 1, tool("b")), span(3, 1, at=(1, 2), kind=CLIENT), _BROKEN],
        ("serve", True, None),
    ),
}
TENANTS = [
    span(1),
    span(2, 1, {"tenant.id": "late"}, at=(5, 6)),
    span(3, 1, {"tenant.id": "early", "session.id": "s"}, at=(1, 2)),
    span(4, 1, service="inherits"),
    span(5, 4, {"agboss.tenant.id": "own"}, service="has-its-own"),
]


def _exchange(number, question, *parts):
    messages = {"input": question, "output": json.dumps([{"role": "assistant", "parts": parts}])}
    return span(number, 1, chat(1) | {f"gen_ai.{side}.messages": text for side, text in messages.items()})


_CALL, _TEXT = {"type": "tool_call", "name": "look", "arguments": "{}"}, {"type": "text", "content": "a secret answer"}
PROMPTS = [span(1), _exchange(2, "a secret", _CALL), _exchange(3, "a secret", _TEXT), _exchange(4, "other", _TEXT)]
_SAID = {"llm.input_messages.0.message.content": "__REDACTED__", "llm.output_messages.0.message.content": "yes"}
HIDDEN = [span(1), _exchange(2, "[]", {"type": "text"}), span(3, 1, chat(1) | _SAID)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("executions")


@pytest.fixture(scope="module")
def hub(folder):
    cases = {name: spans for name, (spans, _) in (STARTS | WORKFLOWS | ERRORS | CALLS).items()}
    file = cases_file(folder / "spans.jsonl", cases | {"tenants": TENANTS, "prompts": PROMPTS, "hidden": HIDDEN})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MESHHUB_CACHE_DIR", str(folder / "cache"))
        with meshhub.load(file) as hub:
            views = ("spans", "executions", "errors", "calls", "failures")
            hub.sql("".join(f"create table all_{view} as from {view};" for view in views) + "select 1")
            yield hub


def rows(hub, query, *parameters):
    return hub.sql(query, parameters).fetchall()


@pytest.mark.parametrize("case", STARTS)
def test_where_executions_start(hub, case):
    found = rows(hub, "select execution_id from all_spans where application = ? order by span_id", case)
    assert found == [(execution_id(case, number),) for number in STARTS[case][1]]


def test_one_warning_counts_missing_parents_and_one_cycles(hub):
    missing, cycles = hub.warnings
    assert missing.startswith("4 spans with a missing parent") and "1 joined" in missing and "3 started" in missing
    assert cycles.startswith("2 cycles")


@pytest.mark.parametrize("case", WORKFLOWS)
def test_the_workflow(hub, case):
    assert rows(hub, "select workflow from all_executions where application = ?", case) == [(WORKFLOWS[case][1],)]


@pytest.mark.parametrize("case", ERRORS)
def test_the_error(hub, case):
    error = ERRORS[case][1]
    status = rows(hub, "select status from all_executions where application = ?", case)
    assert status == [("failed" if error else "finished",)]
    found = rows(hub, "select code, message from all_errors where application = ? and source = 'execution'", case)
    assert found == ([error] if error else [])


@pytest.mark.parametrize("case", CALLS)
def test_the_call(hub, case):
    name, is_failed, cause = CALLS[case][1]
    assert rows(hub, "select tool, is_failed from all_calls where from_application = ?", case) == [(name, is_failed)]
    assert rows(hub, "select cause_code from all_failures where application = ?", case) == ([(cause,)] if cause else [])


def test_a_call_within_one_service_draws_no_edge(hub):
    assert {edge.from_ for edge in hub.edges} == {*CALLS, "tenants", "inherits"}


def test_tenants_are_inherited_and_never_split_a_tree(hub):
    query = "select application, tenant_id, thread_id from all_executions where execution_id like ? order by 1"
    assert rows(hub, query, f"{trace_id('tenants')}:%") == [
        ("has-its-own", "own", "s"),
        ("inherits", "early", "s"),
        ("tenants", "early", "s"),
    ]
    root = hub.tree(trace_id("tenants").upper()).root
    assert root.execution_id == execution_id("tenants", 1)
    assert root.calls[0].target.calls[0].target.tenant_id == "own"


def test_prompts_give_the_radar_hashes_and_are_not_kept(hub, folder):
    first, second, third = rows(
        hub, "select input_hash, decision from steps where application = 'prompts' order by position"
    )
    assert first[0] == second[0] != third[0]
    assert first[1] == "tools:look" and second[1] == third[1] and second[1].startswith("answer:")
    kept = [file.read_bytes() for file in (folder / "cache").rglob("*") if file.is_file()]
    assert any(b"prompts" in content for content in kept) and not any(b"secret" in content for content in kept)


def test_hidden_content_does_not_pass_for_the_same_prompt_again(hub):
    assert rows(hub, "select input_hash, decision from steps where application = 'hidden'") == [(None, None)] * 2
