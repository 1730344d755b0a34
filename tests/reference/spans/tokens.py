"""Each token once: which spans are model calls, and with which figures. The six rules are taken in their order."""

from dataclasses import dataclass
from itertools import combinations, takewhile

from tests.reference.spans.span import FIGURES, Span, first

OWN_USAGE_SCOPE = "openinference.instrumentation.claude_agent_sdk"
KNOWN_KEYS = {key for keys in FIGURES.values() for key in keys}
NO_USAGE_WORDS = ("max", "limit", "budget", "aggregate")


@dataclass(eq=False)
class ModelCall:
    span: Span
    figures: dict
    model: str | None
    response_id: str | None
    reports: list  # the spans beside one another that tell of this call, its own included

    @classmethod
    def of(cls, span):
        return cls(span, completed(span.figures), span.model, span.get("gen_ai.response.id"), [span])

    @property
    def counts(self):
        return self.figures.get("input", 0), self.figures.get("output", 0)

    def take_what_it_lacks(self, other):
        own = {name: value for name, value in self.figures.items() if value or name == "cost"}
        self.figures = completed(other.figures | own)
        self.model = self.model or other.model
        self.response_id = self.response_id or other.response_id


def completed(stated):
    """The figures with the cached tokens inside the input, and the rest of a stated total inside the output."""
    figures = dict(stated)
    total, output = figures.pop("total", 0), figures.get("output", 0)
    cached = figures.get("cache_read", 0) + figures.get("cache_write", 0)
    if cached > figures.get("input", 0) or (cached and total == figures.get("input", 0) + output + cached):
        figures["input"] = figures.get("input", 0) + cached
    if total > figures.get("input", 0) + output:
        figures["output"] = total - figures.get("input", 0)
    return figures


def model_calls(executions, calls):
    """The model calls that count. `calls` are those between executions."""
    found = {each: _without_twins(_innermost(each)) + _sums(each) for each in executions}
    for receiver in sorted(executions, key=lambda each: -len(each.start.above())):
        _hand_to_the_caller(receiver, found, calls)
    reported = [call for each in found.values() for call in each]
    counted = [call for call in reported if any(call.counts) or not (call.span.failed or _is_held_above(call.span))]
    spans = {call.span for call in counted}
    unread = [span for each in executions for span in each.spans if _is_not_understood(span, spans)]
    return counted + [ModelCall(span, {}, span.model, None, [span]) for span in unread]


def _wrappers(span):
    """The model spans above this one with no tool or agent span between, nearest first."""
    between = takewhile(lambda each: each.role not in ("tool", "agent"), span.above_here())
    return [each for each in between if each.role == "model"]


def _innermost(execution):
    """Rule 1."""
    models = [span for span in execution.spans if span.role == "model"]
    calls = [ModelCall.of(span) for span in models if not any(span in _wrappers(other) for other in models)]
    for call in calls:
        for wrapper in _wrappers(call.span):
            inside = [each for each in calls if wrapper in _wrappers(each.span)]
            if _heir_among(inside) is call:
                call.take_what_it_lacks(ModelCall.of(wrapper))
    return calls


def _heir_among(calls):
    """The one call that a wrapper around `calls` tells of. Around several answers with usage it is their sum."""
    with_usage = [each for each in calls if each.span.has_usage]
    if sum(not each.span.failed for each in with_usage) > 1:
        return None
    return max(with_usage or calls, key=lambda each: (not each.span.failed, each.span.end))


def _sums(execution):
    """Rule 2."""
    return [
        ModelCall.of(span)
        for span in execution.spans
        if span.role != "model" and span.has_usage
        if span.scope == OWN_USAGE_SCOPE or not _has_usage_below(span)
    ]


def _has_usage_below(span, is_past_a_tool=False):
    """No caller sums up what a remote tool used."""
    return any(
        each.has_usage or _has_usage_below(each, is_past_a_tool or bool(each.tool))
        for each in span.children
        if not (is_past_a_tool and each.execution is not span.execution)
    )


def _is_held_above(span):
    """Whether the usage of a model span that states none is in a span above it, which is all that has any."""
    holder = first(each for each in span.above() if each.has_usage)
    if not holder or _has_usage_below(holder):
        return False
    between = span.above()[: span.above().index(holder)]
    return not any(each.tool and each.execution is not span.execution for each in between)


def _are_twins(one, other):
    if not one.span.overlaps(other.span):
        return False
    if one.response_id and one.response_id == other.response_id:
        return True
    scopes = [{span.scope for span in call.reports} for call in (one, other)]
    return scopes[0].isdisjoint(scopes[1]) and one.counts == other.counts and any(one.counts)


def _likeliest_first(pair):
    """Pairs with one response id come first, and then the earliest."""
    one, other = pair
    has_one_id = bool(one.response_id) and one.response_id == other.response_id
    return not has_one_id, sorted((one.span.start, other.span.start))


def _steps_to_an_agent(call):
    steps = first(number for number, span in enumerate(call.span.above_here()) if span.agent)
    return steps is None, steps, call.span.age


def _without_twins(calls):
    """Rule 3."""
    while pairs := [pair for pair in combinations(calls, 2) if _are_twins(*pair)]:
        kept, twin = sorted(min(pairs, key=_likeliest_first), key=_steps_to_an_agent)
        kept.take_what_it_lacks(twin)
        kept.reports += twin.reports
        calls.remove(twin)
    return calls


def _has_an_agent(execution):
    return any(span.agent for span in execution.spans)


def _ways_in(receiver, calls):
    """The calls that lead to this execution, through any executions with no agent or model span. Nearest first."""
    for call in calls:
        if call.receiver is receiver:
            yield call
            if not any(span.role in ("agent", "model") for span in call.caller.spans):
                yield from _ways_in(call.caller, calls)


def _repeats(served, asked, way):
    """Whether a receiver's model call repeats one of its caller's, which reached it by the call `way`."""
    has_one_id = served.response_id and served.response_id == asked.response_id
    upwards = [way.sent, *way.sent.above_here()]
    if any(span in upwards for span in asked.reports):
        return has_one_id or served.counts[1] == asked.counts[1] or not any(asked.counts)
    if any(span.tool for span in upwards if span not in asked.span.above_here()):
        return False
    return served.span.overlaps(asked.span) and (has_one_id or (served.counts == asked.counts and any(asked.counts)))


def _hand_to_the_caller(receiver, found, calls):
    """Rule 4."""
    if _has_an_agent(receiver) or not found[receiver]:
        return
    pairs = [
        (served, asked)
        for way in _ways_in(receiver, calls)
        for served in found[receiver]
        for asked in found.get(way.caller, [])
        if served.span.role == asked.span.role == "model" and (any(served.counts) or not served.span.failed)
        if _repeats(served, asked, way)
    ]
    for served, asked in sorted(pairs, key=_likeliest_first):
        if served in found[receiver] and all(span.execution is asked.span.execution for span in asked.reports):
            found[receiver].remove(served)
            served.take_what_it_lacks(asked)
            asked.figures, asked.model = served.figures, asked.model or served.model
            asked.reports += served.reports


def _is_not_understood(span, counted):
    """Rule 6."""
    unknown_counts = [
        key
        for key, value in span.attributes.items()
        if ("tokens" in key or "token_count" in key) and key not in KNOWN_KEYS and type(value) in (int, float)
        if not any(word in key for word in NO_USAGE_WORDS)
    ]
    if span.failed or span in counted or not (unknown_counts or (span.model and not span.role)):
        return False
    near = [span, *span.above(), *span.below(), *(each for each in span.execution.spans if each.overlaps(span))]
    return not any(each.role == "model" or each in counted for each in near)
