"""All that the reference works out from some lines of spans and the settings."""

import tomllib

from tests.reference.spans import calls, failures, prices, tokens
from tests.reference.spans.executions import executions_of
from tests.reference.spans.reading import spans_of


class Mesh:
    def __init__(self, lines, settings=""):
        configured = tomllib.loads(settings)
        everything = executions_of(spans_of(lines))
        self.housekeeping = [each for each in everything if each.is_housekeeping]
        self.executions = [each for each in everything if not each.is_housekeeping]
        self.requests = [each for each in self.executions if not each.caller]

        left_out = set(self.housekeeping)
        self.calls = [call for call in calls.calls_of(everything) if left_out.isdisjoint([call.caller, call.receiver])]
        marked = [name for name, its in configured.get("applications", {}).items() if its.get("pass-through")]
        proxies = {each.application for each in everything if {each.application, each.start.service[1]} & {*marked}}
        self.crossings = calls.crossings(self.calls, proxies)

        by_caller = {each: [] for each in self.executions}
        for call in self.calls:
            by_caller[call.caller].append(call)
        failed = [each for each in self.executions if each.failed_span]
        self.paths = {each: failures.path_of(each, by_caller[each]) for each in failed}
        self.causes = {each: failures.root_cause(each, by_caller) for each in failed}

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
