"""A caller that OpenInference traces, whose tool is on a FastMCP server in another process."""

import asyncio
import sys
from contextlib import suppress

import openai
import scenario
import uvicorn
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError
from openinference.instrumentation.openai import OpenAIInstrumentor


def serve(socket_number):
    scenario.trace_as("parcels")
    server = FastMCP("parcels", tools=[scenario.find_parcel])
    uvicorn.run(server.http_app(), fd=socket_number)


async def ask(url):
    scenario.trace_as("desk")
    OpenAIInstrumentor().instrument()
    loop = asyncio.get_running_loop()
    async with Client(f"{url}/mcp") as client:
        await client.list_tools()

        def tool(**arguments):
            try:
                return asyncio.run_coroutine_threadsafe(client.call_tool("find_parcel", arguments), loop).result().data
            except ToolError as error:
                raise LookupError(error) from None

        for question in scenario.QUESTIONS:
            with suppress(openai.BadRequestError), scenario.agent_span():
                await asyncio.to_thread(scenario.converse, question, openai.OpenAI().chat.completions.create, tool)


if len(sys.argv) > 1:
    serve(int(sys.argv[1]))
else:
    with scenario.serving([sys.executable, __file__]) as url:
        asyncio.run(ask(url))
