"""Tells whether a JSON document is a tool list or an agent card, and gives it its name and version."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec.structs import replace

from meshhub.common.errors import InputError
from meshhub.common.text import well_formed
from meshhub.formats.agboss.documents import field_fault
from meshhub.formats.interfaces.cards import is_card, read_card
from meshhub.formats.interfaces.tool_lists import is_tool, is_tool_list, read_tool_list
from meshhub.model.interfaces import KIND_WORDS, Interface, InterfaceKind, PublishedTool, Skill
from meshhub.scanner.shapes import ShapeError

_NAME_AT_VERSION = re.compile(r"([^/]+)@([^/@]+)\.json(?:\.gz|\.zst)?\Z", re.IGNORECASE)

_Offer = TypeVar("_Offer", PublishedTool, Skill)


def interface_kind(document: Any) -> InterfaceKind | None:
    """Whether `document` is a tool list or an agent card. Returns `None` for any other JSON value."""
    content, _ = _unwrapped(document)
    return "a2a.card" if is_card(content) else "mcp.tools" if is_tool_list(content) else None


def read_interface(document: Any, file: str) -> tuple[Interface, list[str]]:
    """The interface and its warnings, for a document that has an `interface_kind`."""
    file, (content, path) = well_formed(file), _unwrapped(document)
    warnings: list[str] = []
    try:
        if is_card(content):
            name, version, card = read_card(content, path)
            card = replace(card, skills=_each_once(card.skills, "skill", warnings))
            interface = Interface(kind="a2a.card", name="", version=None, file=file, card=card)
        else:
            name, version, tools, is_partial = read_tool_list(content, path)
            tools = _each_once(tools, "tool", warnings)
            interface = Interface(kind="mcp.tools", name="", version=None, file=file, tools=tools)
            if is_partial:
                interface = replace(interface, is_partial=True)
                warnings.append("is one page of a tool list (it has a nextCursor), so no tool counts as gone from it")
    except ShapeError as error:
        raise field_fault(file, error) from None
    if named := _NAME_AT_VERSION.search(file):
        name, version = named.groups()
    if not (name and name.strip()):
        problem = f"this {KIND_WORDS[interface.kind]} does not name its application"
        advice = "call the file NAME@VERSION.json, with the service.name of its traces as NAME"
        raise InputError("hub.input-schema", f"{file}: {problem}: {advice}")
    return replace(interface, name=name, version=version or None), [f"{file}: {each}" for each in warnings]


def _unwrapped(document: Any) -> tuple[dict[str, Any], str]:
    """The object that may be an interface, and the path to it: the result of a JSON-RPC response, or the document."""
    if isinstance(document, list):
        return {"tools": document} if any(map(is_tool, document)) else {}, ""
    if not isinstance(document, dict):
        return {}, ""
    return (document["result"], "result") if isinstance(document.get("result"), dict) else (document, "")


def _each_once(offers: Iterable[_Offer], noun: str, warnings: list[str]) -> list[_Offer]:
    """Drops duplicate names and sorts by name, so the order in which a server lists them makes no difference."""
    first: dict[str, _Offer] = {}
    differing = {each.name for each in offers if first.setdefault(each.name, each) != each}
    if differing:
        warnings.append(f"lists more than one {noun} called {', '.join(sorted(differing))}; only the first is read")
    return [first[name] for name in sorted(first)]
