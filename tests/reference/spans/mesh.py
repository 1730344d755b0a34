"""All that the reference works out from some lines of spans and the settings."""

import tomllib

from tests.reference.spans import calls, failures, prices, tokens
from tests.reference.spans.executions import chores_of, executions_of
from tests.reference.spans.reading import spans_of


class Mesh:
    def __init__(self, lines, settings=""):
        configured, spans = tomllib.loads(settings), spans_of(lines)
        proxies = {name for name, its in configured.get("applications", {}).items() if its.get("pass-through")}
        for span in spans:
            span.is_proxy = not proxies.isdisjoint([span.application, span.service[1]])
        everything = executions_of(spans)
        self.housekeeping = chores_of(spans)
        left_out = {span for top in self.housekeeping for span in (top, *top.below())}
        self.executions = [each for each in everything if each.start not in left_out]
        for each in self.executions:
            each.spans = [span for span in each.spans if span not in left_out]
        self.requests = [each for each in self.executions if not each.caller]
        self.calls = calls.calls_of(self.executions, spans)
        self.crossings = [call for call in self.calls if call.draws_an_edge]

        by_caller = {each: [call for call in self.calls if call.caller is each] for each in self.executions}
        self.causes = {each: failures.root_cause(each, by_caller) for each in self.executions if each.failed_span}
        self.model_calls = tokens.model_calls(self.executions, self.calls)
        self.costs = {call: prices.priced(call, configured.get("prices", {})) for call in self.model_calls}

    def spend(self, executions):
        """The dollars, input tokens and output tokens of these executions, and how many of their calls are unpriced."""
        own = [call for call in self.model_calls if call.span.execution in executions]
        return (
            sum(self.costs[call][0] for call in own),
            sum(call.counts[0] for call in own),
            sum(call.counts[1] for call in own),
            sum(self.costs[call][1] == "unpriced" for call in own),
        )
