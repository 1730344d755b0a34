"""The reference for root causes. `starts` are the records at which cycles are cut."""

from collections import Counter
from typing import NamedTuple

from tests.reference.executions import NEVER, age, moment

WRAPPER = "step.failed"


class Found(NamedTuple):
    application: str
    code: str
    workflow: str | None
    component: str | None
    execution_id: str


def codes(error):
    """Outermost first."""
    return [error["code"], *codes(error.get("cause"))] if error else []


def telling(error):
    return set(codes(error)) - {WRAPPER}


def call_codes(call):
    return codes(call.data.get("error")) or [f"tool.{call.data['status']}"]


def blamed_call(root):
    own = telling(root.data.get("error"))
    failed = [
        call
        for each in root.with_children()
        for call in each.calls
        if call.data["status"] in ("failed", "timed-out", "refused") or (call.remote or {}).get("refused")
    ]
    failed.sort(key=lambda call: moment(call.data.get("endedAt") or call.data.get("startedAt")) or NEVER)
    return next((call for call in reversed(failed) if not own or own & set(call_codes(call))), None)


def receivers_of(call):
    """Oldest first. A retry has its first try's key, so its receiver may hang under that one."""
    named = call.remote and (call.remote["application"], call.remote["executionId"])
    tries = [each for each in call.caller.calls if each.key == call.key]
    found = [it for each in tries for it in each.receivers if each is call or named in (None, (it.application, it.id))]
    return sorted(found, key=lambda each: age(each.record))


def root_cause(root, starts):
    call = blamed_call(root)
    if call is None:
        return own_cause(root)
    receivers = receivers_of(call)
    if failed := [each for each in receivers if each.data["status"] == "failed" and each not in starts]:
        return root_cause(failed[-1], starts)
    code, newest = call_codes(call)[-1], receivers[-1] if receivers else None
    if not (call.remote or newest):
        return Found(root.application, code, call.caller.workflow, call.tool, root.id)
    application = call.remote["application"] if call.remote else newest.application
    return Found(
        application, code, newest.workflow if newest and newest.application == application else None, None, root.id
    )


def own_cause(root):
    """At the innermost failed step. One whose error has nothing to do with the execution's was handled."""
    error = root.data.get("error")
    code, own = (codes(error) or ["unknown"])[-1], telling(error)
    steps = [(each, step) for each in root.with_children() for step in each.data["steps"] if step.get("error")]
    fatal = [
        (each, step) for each, step in steps if not own or not telling(step["error"]) or own & telling(step["error"])
    ]
    if not steps:
        return Found(root.application, code, root.workflow, None, root.id)
    execution, step = (fatal or steps)[-1]
    return Found(root.application, code, execution.workflow, step["step"]["component"]["name"], root.id)


def of_application(application, causes):
    """`causes` has the cause of each failed record."""
    counts = Counter(found[:2] for root, found in causes.items() if root.application == application)
    ordered = sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    return [{"application": name, "code": code, "executions": count} for (name, code), count in ordered]
