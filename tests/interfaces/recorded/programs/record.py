"""Saves both releases of the CRM and of an agent card, in each way that the installed SDKs write them."""

import asyncio
import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

RELEASES = ("1.4.0", "1.5.0")
FASTMCP = str(Path(sys.executable).with_name("fastmcp"))
os.environ |= {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}


def place(form, name):
    folder = Path(__file__).parents[1] / form
    folder.mkdir(exist_ok=True)
    return folder / name


def save(form, name, document):
    place(form, name).write_text(json.dumps(document, separators=(",", ":")) + "\n")


def with_fastmcp(release):
    for form in ("mcp", "fastmcp"):
        command = [FASTMCP, "inspect", "crm.py", "--format", form]
        written = subprocess.check_output(command, env=os.environ | {"RELEASE": release, "WRITER": "fastmcp"})
        save(f"fastmcp-{version('fastmcp')[0]}-as-{form}", f"{release}.json", json.loads(written))


async def with_the_sdk(release):
    from mcp import Client, StdioServerParameters
    from mcp_types import _v2026_07_28 as protocol

    server = StdioServerParameters(command=sys.executable, args=["crm.py"], env={"RELEASE": release, "WRITER": "sdk"})
    async with Client(server) as client:
        result = await client.list_tools()
    on_the_wire = json.loads(result.model_dump_json(by_alias=True, exclude_none=True))
    protocol.ListToolsResult.model_validate(on_the_wire)  # which is generated from the protocol's schema
    save("sdk", f"{release}.json", on_the_wire)
    save("sdk-snake-case", f"{release}.json", json.loads(result.model_dump_json()))


def over_stdio(release):
    """The server's own answer, with no SDK on this side."""
    from mcp_types import _v2025_11_25 as protocol

    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "record", "version": "1"}}
    environment = os.environ | {"RELEASE": release, "WRITER": "sdk"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "crm.py"], env=environment, **pipes) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            answer = json.loads(server.stdout.readline()) if "id" in message else None
    protocol.ListToolsResult.model_validate(answer["result"])
    save("json-rpc", f"crm@{release}.json", answer)


def card_fields(release):
    """What both versions of A2A spell alike."""
    is_old = release == RELEASES[0]
    skills = [
        {"id": name, "name": name.title(), "description": f"Makes a {name}.", "tags": ["billing"]}
        for name in (("quote", "refund") if is_old else ("quote",))
    ]
    skills[0]["input_modes"] = ["text/plain", "application/pdf"] if is_old else ["text/plain"]
    return {
        "name": "billing",
        "description": "A made-up agent.",
        "version": release,
        "skills": skills,
        "default_input_modes": ["text/plain"],
        "default_output_modes": ["text/plain"],
        "capabilities": {"streaming": is_old, "push_notifications": True},
    }


def card_of_1_0(release):
    from a2a.compat.v0_3.types import AgentCard as OlderCard
    from a2a.server.request_handlers.response_helpers import agent_card_to_dict
    from a2a.types import AgentCard
    from google.protobuf.json_format import MessageToDict

    def card(protocol_version):
        bindings = ("JSONRPC", "GRPC") if release == RELEASES[0] else ("JSONRPC",)
        return AgentCard(
            **card_fields(release),
            supported_interfaces=[
                {"url": "https://billing.example", "protocol_binding": each, "protocol_version": protocol_version}
                for each in bindings
            ],
            security_schemes={"token": {"http_auth_security_scheme": {"scheme": "Bearer"}}},
            security_requirements=[] if release == RELEASES[0] else [{"schemes": {"token": {}}}],
        )

    save("a2a-1.0", f"{release}.json", MessageToDict(card("1.0")))
    save("a2a-1.0-snake-case", f"{release}.json", MessageToDict(card("1.0"), preserving_proto_field_name=True))
    served = agent_card_to_dict(card("0.3"))
    OlderCard.model_validate(served)
    save("a2a-both", f"{release}.json", served)


def card_of_0_3(release):
    from a2a.types import AgentCard

    is_old = release == RELEASES[0]
    card = AgentCard(
        **card_fields(release),
        url="https://billing.example",
        additional_interfaces=[{"url": "https://billing.example", "transport": "GRPC"}] if is_old else None,
        security_schemes={"token": {"type": "http", "scheme": "Bearer"}},
        security=None if is_old else [{"token": []}],
    )
    save("a2a-0.3", f"{release}.json", card.model_dump(mode="json", by_alias=True, exclude_none=True))


for each in RELEASES:
    with_fastmcp(each)
    if version("a2a-sdk").startswith("0."):
        card_of_0_3(each)
    else:
        asyncio.run(with_the_sdk(each))
        over_stdio(each)
        card_of_1_0(each)
