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
    while below := [each for each in _failed_below(path[-1], calls) if not _was_handled(each, path[-1], calls)]:
        path.append(max(below, key=lambda span: span.end))
    return path


def _has_failed(span, calls):
    return span.failed or any(call.span is span and call.failed and not call.is_link for call in calls)


def _failed_below(span, calls):
    for child in span.children:
        if child.execution is not span.execution or child.name.endswith(("http send", "http receive")):
            continue
        if _has_failed(child, calls):
            yield child
        elif child.is_silent:
            yield from _failed_below(child, calls)


def _was_handled(failure, above, calls):
    def subject(span):
        return span.name, first(span.peer_names), span.tool, span.get("gen_ai.request.model") or span.model

    successes = [each for each in failure.execution.spans if each.start >= failure.end and not _has_failed(each, calls)]
    if any(each.parent is failure.parent and subject(each) == subject(failure) for each in successes):
        return True
    has_another_type = above.error_type not in (None, failure.error_type)
    was_contained = above.error_type is None and not failure.parent.failed
    if any(each.role == "model" for each in successes) and (has_another_type or was_contained):
        return True
    return failure.http_status == 404 and has_another_type


def code_of(path):
    inside_out = path[::-1]
    return first([*(span.error_type for span in inside_out), *map(_status_code, inside_out), "unknown"])


def _status_code(span):
    if span.http_status >= 400:
        return f"http.{span.http_status}"
    if span.grpc_error:
        return f"grpc.{span.grpc_error}"
    number = span.get("rpc.jsonrpc.error_code", "rpc.response.status_code")
    return number and f"rpc.{number}"


def blamed_call(path, calls):
    """The failed call that is on the path, or else one made by the tool in which the path ends. The latest counts."""
    failed = [call for call in calls if call.failed and not call.is_link]
    on_it = [call for call in failed if call.span in path and (call.receiver or path[-1] in (call.span, call.sent))]
    of_its_tool = [
        call
        for call in failed
        if call.receiver
        and call.tool_span in path
        and call.tool_span.tool == path[-1].tool
        and not _was_handled(call.span, path[-1], calls)
    ]
    return max(
        on_it or of_its_tool, key=lambda call: (call.sent.end, call.receiver and call.receiver.start.age), default=None
    )


def root_cause(execution, calls_by_caller):
    calls = calls_by_caller[execution]
    path = path_of(execution, calls)
    call = blamed_call(path, calls)
    if call and call.receiver and call.receiver.failed_span:
        return root_cause(call.receiver, calls_by_caller)
    application = (call and call.application) or execution.application
    message = first(span.message for span in reversed(path))
    return Cause(application, code_of(path), execution.id, message, call and call.dependency)
