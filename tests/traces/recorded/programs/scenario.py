"""What every recorded application is asked, and the one tool that it has. All of it is made up."""

import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

INSTRUCTIONS = "You are the clerk of a parcel desk. Keep it brief."
QUESTIONS = ["Where is my parcel amber-4471?", "Where is my parcel violet-0093?", "Sing me the ballad of the lost van."]
MODEL = "gpt-4o-mini"
TOOL_DESCRIPTION = "Looks a parcel up by the code on its label."
TOOL_SCHEMA = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "find_parcel", "description": TOOL_DESCRIPTION, "parameters": TOOL_SCHEMA},
    }
]
TOOL_FAILURE = "no such parcel"


def find_parcel(code: str) -> str:
    """Looks a parcel up by the code on its label."""
    try:
        with urllib.request.urlopen(f"{os.environ['STAND_IN']}/parcels/{code}") as response:
            return json.load(response)
    except urllib.error.HTTPError:
        raise LookupError(TOOL_FAILURE) from None


def converse(question, complete, tool):
    """An agent's loop over a function like OpenAI's `chat.completions.create`. The model is told if the tool fails."""
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    while True:
        message = complete(model=MODEL, messages=list(messages), tools=TOOLS).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            try:
                result = tool(**json.loads(call.function.arguments))
            except LookupError as error:
                result = str(error)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def trace_as(service):
    """Sets up the OpenTelemetry SDK as an application would, to send its spans to the stand-in."""
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return provider


def agent_span():
    """The span that an application writes around its own loop, for writers that have none for an agent."""
    from opentelemetry import trace

    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "clerk"}
    return trace.get_tracer("desk").start_as_current_span("invoke_agent clerk", attributes=attributes)


def find_parcel_in_a_span(code):
    """The tool in a span that the application writes, for writers that have none for a tool."""
    from opentelemetry import trace

    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_parcel"}
    with trace.get_tracer("desk").start_as_current_span("execute_tool find_parcel", attributes=attributes):
        return find_parcel(code)


@contextmanager
def serving(command, **settings):
    """Runs a server on a socket that is opened here, and gives its URL. The command ends in the socket's number."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        with subprocess.Popen([*command, str(number)], pass_fds=[number], env=os.environ | settings) as server:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                time.sleep(6)  # the SDK sends a batch every five seconds
                server.terminate()
