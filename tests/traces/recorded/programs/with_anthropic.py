"""The tool runner of Anthropic's SDK, which traces itself."""

from contextlib import suppress

import anthropic
import scenario

scenario.trace_as("desk")
client = anthropic.Anthropic(open_telemetry={"conversation_id": "visit-1", "traces": {"content_mode": "content"}})
for question in scenario.QUESTIONS:
    with suppress(anthropic.BadRequestError):
        client.beta.messages.tool_runner(
            model="claude-haiku-4-5",
            max_tokens=500,
            system=scenario.INSTRUCTIONS,
            messages=[{"role": "user", "content": question}],
            tools=[anthropic.beta_tool(scenario.find_parcel)],
        ).until_done()
