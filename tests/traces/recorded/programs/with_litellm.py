"""LiteLLM's SDK with its `otel` callback, or with `v2` the second version of that. It writes no span for a tool."""

import asyncio
import os
import sys
from contextlib import suppress

import scenario

os.environ["LITELLM_OTEL_V2"] = str("v2" in sys.argv).lower()
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"
scenario.trace_as("desk")

import litellm  # noqa: E402

litellm.callbacks = ["otel"]


async def main():
    loop = asyncio.get_running_loop()

    def complete(**request):
        return asyncio.run_coroutine_threadsafe(litellm.acompletion(**request, user="customer-1"), loop).result()

    for question in scenario.QUESTIONS:
        with suppress(litellm.BadRequestError), scenario.agent_span():
            await asyncio.to_thread(scenario.converse, question, complete, scenario.find_parcel_in_a_span)
    await asyncio.sleep(2)  # LiteLLM writes its spans in the background


asyncio.run(main())
