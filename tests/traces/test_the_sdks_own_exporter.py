"""Two services, instrumented with the OpenTelemetry SDK and written by its exporter, give what the test did."""

import contextlib

from opentelemetry.exporter.otlp.json.file import FileSpanExporter
from opentelemetry.propagate import extract, inject
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind

import meshhub
from tests.support.spans import agent, chat, tool, usage


class OutOfStockError(Exception):
    pass


def tracer_of(service, stack):
    provider = TracerProvider(resource=Resource.create({"service.name": service}), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(FileSpanExporter(f"{service}.jsonl"), max_export_batch_size=4))
    stack.callback(provider.shutdown)
    return provider.get_tracer(service).start_as_current_span


def test_the_figures_are_what_the_services_did():
    def stock_agent(headers, order):
        with in_stock("POST /", extract(headers), SpanKind.SERVER), in_stock("agent", attributes=agent("checker")):
            with in_stock("chat", attributes=chat(100, 10)), in_stock("chat", attributes=chat(100, 10)):
                pass
            if order == 2:
                raise OutOfStockError("none left")

    with contextlib.ExitStack() as stack:
        in_desk, in_stock = tracer_of("desk", stack), tracer_of("stock", stack)
        for order in range(3):
            with contextlib.suppress(OutOfStockError), in_desk("agent", attributes=agent("seller") | usage(50, 5)):
                with in_desk("chat", attributes=chat(50, 5)):
                    pass
                with in_desk("tool", attributes=tool("ask_stock")), in_desk("POST", kind=SpanKind.CLIENT):
                    inject(headers := {})
                    stock_agent(headers, order)

    with meshhub.load("desk.jsonl", "stock.jsonl") as hub:
        assert hub.warnings == []
        sums = "count(*), count_if(status = 'failed'), sum(model_calls), sum(input_tokens), sum(output_tokens)"
        assert hub.sql(f"select application, workflow, {sums} from executions group by all order by 1").fetchall() == [
            ("desk", "seller", 3, 1, 3, 150, 15),
            ("stock", "checker", 3, 1, 3, 300, 30),
        ]
        (edge,), (cause,) = hub.edges, hub.causes
        assert (edge.from_, edge.to, edge.calls, edge.failed_calls, edge.tools) == (
            "desk",
            "stock",
            3,
            1,
            ["ask_stock"],
        )
        assert (cause.application, cause.code, cause.requests, cause.executions) == ("stock", "OutOfStockError", 1, 2)
