"""The reference for a request's critical path: a tree of timed pieces, walked from each piece's end back."""

from collections import Counter
from dataclasses import dataclass, field

from tests.reference.executions import moment


@dataclass(eq=False)
class Piece:
    kind: str
    application: str
    start: int
    end: int
    about: object = None
    inside: list = field(default_factory=list)


def ms(text):
    return text and round(moment(text).timestamp() * 1000)


def of_record(root, starts):
    """`None` if it has no duration."""
    start, end = ms(root.data["startedAt"]), ms(root.data.get("endedAt"))
    if end is None or end < start:
        return None
    whole = Piece("other", root.application, start, end)
    fill(whole, root, root, (start, end), starts)
    return whole


def fill(whole, execution, root, bounds, starts):
    """Puts an execution's pieces into `whole`, and gives those that are its own."""

    def timed(kind, data, application=root.application, times=("startedAt", "endedAt"), about=None):
        start, end = (ms(data.get(key)) for key in times)
        piece = start and end and Piece(kind, application, max(start, bounds[0]), min(end, bounds[1]), about or data)
        return [piece] if piece and piece.end > piece.start else []

    def put(piece, *kinds_of_host):
        """Into the first kind that has one which ran all the while: of those, the one that ended last."""
        for hosts in kinds_of_host:
            if around := [each for each in hosts if each.start <= piece.start and piece.end <= each.end]:
                return max(reversed(around), key=lambda each: each.end).inside.append(piece)
        return whole.inside.append(piece)

    steps = [
        it for each in execution.data["steps"] for it in timed("model" if each["spend"]["calls"] else "other", each)
    ]
    calls = [
        it
        for each in execution.calls
        for it in timed("tool", each.data, each.remote["application"] if each.remote else root.application, about=each)
    ]
    pauses = [
        it for each in pauses_of(execution, root) for it in timed("paused", each, times=("askedAt", "resolvedAt"))
    ]
    for call in calls:
        node = call.about.data["step"].get("nodeId")
        by_node = [[each for each in steps if each.about["step"].get("nodeId") == name] for name in (node, None)]
        put(call, *(by_node if node else [steps]))
        receivers = (of_record(each, starts) for each in call.about.receivers if each not in starts)
        call.inside += [each for each in receivers if each and each.end > each.start]
    for pause in pauses:
        put(pause, calls, steps)
    whole.inside += steps
    launchers = [each for each in calls if not each.about.remote]
    launchers += [each for each in steps if each.about["step"]["component"]["kind"] not in ("agent", "router")]
    for child in execution.children:
        piece = Piece("other", root.application, 0, 0)
        if own := fill(piece, child, root, bounds, starts):
            piece.start, piece.end = min(each.start for each in own), max(each.end for each in own)
            put(piece, launchers)
    return steps + calls + pauses


def pauses_of(execution, root):
    def owner(pause):
        return next((each for each in root.with_children()[1:] if each.id == pause["executionId"]), root)

    return [each for each in root.data.get("pauses", ()) if owner(each) is execution]


def chain(pieces):
    """That which ended last, before it that which ended last before it began, and so on. Oldest first."""
    if not pieces:
        return []
    last = max(pieces, key=lambda each: (each.end, -each.start))
    return [*chain([each for each in pieces if each.end <= last.start]), last]


def own_times(piece, length):
    """(piece, milliseconds) for what lies on the path within the first `length` of `piece`."""
    found, left, waited = [], length, 0
    for each in chain(piece.inside):
        # A receiver has another clock than its call, so what is under a call is laid end to end.
        offset = waited if piece.kind == "tool" else each.start - piece.start
        waited += each.end - each.start
        if (part := min(each.end - each.start, length - offset)) > 0:
            found += own_times(each, part)
            left -= part
    return [(piece, left), *found]


def time_split(root, starts):
    if not (whole := of_record(root, starts)):
        return (None,) * 6
    kinds, applications = Counter(), Counter()
    for piece, own in own_times(whole, whole.end - whole.start):
        kinds[piece.kind] += own
        applications[piece.application] += own
    slowest = min(applications.items(), key=lambda each: (-each[1], each[0]))
    return *(kinds[kind] for kind in ("model", "tool", "paused", "other")), *slowest


def active_ms(root):
    """Its duration, less the time in which it or a child waited."""
    waits = [(ms(each["askedAt"]), ms(each.get("resolvedAt"))) for each in root.data.get("pauses", ())]
    paused = reached = 0
    for start, end in sorted(each for each in waits if each[1]):
        paused, reached = paused + max(end - max(start, reached), 0), max(end, reached)
    return max(ms(root.data["endedAt"]) - ms(root.data["startedAt"]) - paused, 0)
