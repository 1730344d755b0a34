"""LangChain, traced by LangSmith's SDK in its OpenTelemetry mode."""

import os
from contextlib import suppress

import openai
import scenario
from langchain_clerk import ask
from langchain_core.tracers.langchain import wait_for_all_tracers

os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_TRACING_MODE="otel", LANGSMITH_ENDPOINT=os.environ["STAND_IN"])
provider = scenario.trace_as("desk")
for question in scenario.QUESTIONS:
    with suppress(openai.BadRequestError):
        ask(question, metadata={"thread_id": "visit-1", "user_id": "customer-1"})
wait_for_all_tracers()
provider.shutdown()
