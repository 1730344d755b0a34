"""What an MCP server or an A2A agent publishes about itself."""

from typing import Literal

from meshhub.common.value import Value


class Interface(Value, frozen=True, kw_only=True):
    """One version of an application's tool list or agent card, as read from `file`."""

    kind: Literal["mcp.tools", "a2a.card"]
    name: str
    version: str | None
    file: str
