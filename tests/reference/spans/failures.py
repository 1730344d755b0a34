"""The path of a failure, its code and message, and its root cause."""

from typing import NamedTuple

from tests.reference.spans.span import first


class Cause(NamedTuple):
    application: str
    code: str
    execution_id: str
    message: str | None
    dependency: str | None


def path_of(execution, calls):
    """The failed spans from the outermost down. A call that says nothing ends it if its receiver failed."""
    path = [execution.failed_span]
    while path[-1].failed:
        below = [each for each in _failed_below(path[-1], calls) if not _was_handled(each, calls)]
        if not below:
            break
        path.append(max(below, key=lambda span: span.end))
    return path


def _has_failed(span, calls):
    return span.failed or any(it.sent is span and it.is_silent and it.failed and not it.is_link for it in calls)


def _failed_below(span, calls):
    for child in span.children:
        if child in span.execution.spans:
            if _has_failed(child, calls) and not child.name.endswith(("http send", "http receive")):
                yield child
            if child.is_silent:
                yield from _failed_below(child, calls)


def _type_of(span):
    return span.error_type if span.failed else None


def _was_handled(failure, calls):
    def subject(span):
        return span.name, first(span.peer_names), span.tool, span.get("gen_ai.request.model") or span.model

    successes = [each for each in failure.execution.spans if each.start >= failure.end and not _has_failed(each, calls)]
    if any(each.parent is failure.parent and subject(each) == subject(failure) for each in successes):
        return True
    above = first(each for each in failure.above_here() if not each.is_silent)
    if not (above and above.failed):
        return False
    has_another_type = above.error_type not in (None, _type_of(failure))
    was_contained = above.error_type is None and not failure.parent.failed
    if any(each.role == "model" and each.start < above.end for each in successes) and (
        has_another_type or was_contained
    ):
        return True
    return failure.http_status == 404 and has_another_type


def code_of(path):
    inside_out, start = path[::-1], path[0].execution.start
    of_the_answer = f"http.{start.http_status}" if start.http_status >= 400 else None
    return first([*map(_type_of, inside_out), *map(_status_code, inside_out), of_the_answer, "unknown"])


def _status_code(span):
    if span.http_status >= 400:
        return f"http.{span.http_status}"
    if span.failed and span.grpc_error:
        return f"grpc.{span.grpc_error}"
    number = span.get("rpc.jsonrpc.error_code", "rpc.response.status_code")
    return f"rpc.{number}" if span.failed and number else None


def blamed_call(path, calls):
    """The failed call that is deepest on the path, or else one of a client or of the last tool on it."""

    def is_to_blame(call):
        has_failed_too = call.receiver and call.receiver.failed_span
        if call.sent in path:  # a span that does more than call may have failed for any reason
            return call.is_by_a_client or (call.sent is path[-1] and (call.sent.tool or has_failed_too))
        was_handled = _has_failed(call.sent, calls) and _was_handled(call.sent, calls)
        return not was_handled and (call.client in path or call.tool_span is path[-1])

    def likelihood(call):
        depth = path.index(call.sent) if call.sent in path else -1
        began = call.receiver.start.start if call.receiver else 0
        return depth, bool(call.receiver and call.receiver.failed_span), call.timed_by.end, began

    return max((it for it in calls if it.failed and not it.is_link and is_to_blame(it)), key=likelihood, default=None)


def root_cause(execution, calls_by_caller):
    calls = calls_by_caller[execution]
    path = path_of(execution, calls)
    call = blamed_call(path, calls)
    if call and call.receiver and call.receiver.failed_span:
        return root_cause(call.receiver, calls_by_caller)
    application = (call and call.application) or execution.application
    message = first(span.message for span in reversed(path))
    return Cause(application, code_of(path), execution.id, message, call and call.dependency)
