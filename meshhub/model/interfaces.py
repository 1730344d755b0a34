"""What an MCP server or an A2A agent publishes about itself, and what a new version of that would break.

An `Interface` is stored in exports and histories as JSON. So a field may be added, with a default, but none may be
renamed or given another meaning.
"""

from typing import Any, Literal

import msgspec

from meshhub.common.value import Value
from meshhub.model.federation import Reason

InterfaceKind = Literal["mcp.tools", "a2a.card"]
KIND_WORDS: dict[InterfaceKind, str] = {"mcp.tools": "tool list", "a2a.card": "agent card"}

# The alternative ways to authenticate. Each lists everything that it needs, such as `oauth2` and `oauth2 scope read`,
# so an empty one lets anybody in.
Credentials = list[list[str]]


class PublishedTool(Value, frozen=True, kw_only=True):
    """A tool in an MCP tool list. `hints` holds its annotations under the protocol's names, such as `readOnlyHint`."""

    name: str
    description: str | None = None
    input_schema: Any
    output_schema: Any = None
    hints: dict[str, bool] | None = None


class Skill(Value, frozen=True, kw_only=True):
    """A skill in an agent card. `name` is its id. If its modes or credentials are None, the card's apply."""

    name: str
    description: str | None = None
    input_modes: list[str] | None = None
    output_modes: list[str] | None = None
    credentials: Credentials | None = None


class Transport(Value, frozen=True, order=True):
    """A binding such as `JSONRPC`, and the major and minor version of A2A that is spoken over it."""

    binding: str
    protocol_version: str


class Card(Value, frozen=True, kw_only=True):
    """An agent card, in one spelling for A2A 0.3 and 1.0. An extension is the capability `extension URI`."""

    skills: list[Skill]
    transports: list[Transport]
    capabilities: list[str]
    required_extensions: list[str]
    input_modes: list[str]
    output_modes: list[str]
    credentials: Credentials


class Interface(Value, frozen=True, kw_only=True):
    """One version of an application's tool list or agent card, as read from `file`. Its lists are sorted by name.

    A tool list `is_partial` if it is one page of several.
    """

    kind: InterfaceKind
    name: str
    version: str | None
    file: str
    tools: list[PublishedTool] | None = None
    is_partial: bool | None = None
    card: Card | None = None

    @property
    def offers(self) -> dict[str, PublishedTool | Skill]:
        """Its tools or its skills, by name."""
        return {each.name: each for each in (self.card.skills if self.card else self.tools or ())}

    @property
    def title(self) -> str:
        """Such as `crm 1.5.0`."""
        return f"{self.name} {self.version}" if self.version else self.name


class Caller(Value, frozen=True):
    """An application that was seen calling a tool or an agent, with the workflows that made the calls."""

    application: str
    workflows: list[str]
    calls: int
    last_seen_at: str


class InterfaceUsage(Value, frozen=True, kw_only=True):
    """Who calls one tool, or an agent.

    `untraced_calls` came from callers that left no trace. The calls of `possible_callers` name no tool, so any of them
    may have been for this one. `unused_for_ms` is there only where the calls prove that nobody used the tool: it is the
    time from the first call of the application to the last.
    """

    callers: list[Caller]
    untraced_calls: int | None = None
    possible_callers: list[Caller] | None = None
    unused_for_ms: int | None = None


class InterfaceProblem(Value, frozen=True, kw_only=True):
    """What a new version breaks. `contract` is the tool or skill, and is absent where the whole card is meant.

    `example` is a value that worked and no longer would. It may be JSON's null, so its absence is `msgspec.UNSET`.
    """

    code: str
    application: str
    contract: str | None = None
    message: str
    reasons: list[Reason]
    example: Any = msgspec.UNSET

    @property
    def example_text(self) -> str | None:
        """The example as compact JSON, if there is one."""
        return None if self.example is msgspec.UNSET else msgspec.json.encode(self.example).decode()
