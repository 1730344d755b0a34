"""Reads the result of MCP's `tools/list`, and what `fastmcp inspect` writes in either of its formats."""

from typing import Any, NamedTuple

from meshhub.formats.agboss.contracts import well_formed_schema
from meshhub.formats.interfaces.spelling import field_of, fields_at
from meshhub.model.interfaces import PublishedTool
from meshhub.scanner.shapes import ANY, FLAG, TEXT, Maybe, Shape, ShapeError

_SERVER_IN_META = "io.modelcontextprotocol/serverInfo"  # where the protocol has put it since its revision 2026-07-28
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_TOOL: Shape = {
    "name": TEXT,
    "description": Maybe(TEXT),
    "inputSchema": ANY,
    "outputSchema": ANY,
    "annotations": Maybe(dict.fromkeys(_HINTS, Maybe(FLAG))),
}


class ToolList(NamedTuple):
    name: str | None
    version: str | None
    tools: list[PublishedTool]
    is_partial: bool


def is_tool_list(document: dict[str, Any]) -> bool:
    """Many other files have a key `tools`, so the list must be empty, hold an MCP tool, or come with `serverInfo`."""
    tools = document.get("tools")
    if not isinstance(tools, list):
        return False
    return not tools or bool(field_of(document, "serverInfo")) or any(map(is_tool, tools))


def is_tool(value: Any) -> bool:
    return field_of(value, "inputSchema") is not None


def read_tool_list(document: dict[str, Any], path: str) -> ToolList:
    """Reads the tools in file order. The path of a `ShapeError` starts with `path`."""
    tools = [_tool(each, f"{path}.tools[{number}]") for number, each in enumerate(document["tools"])]
    return ToolList(*_server(document, path), tools, is_partial=bool(field_of(document, "nextCursor")))


def _server(document: dict[str, Any], path: str) -> tuple[str | None, str | None]:
    meta = document.get("_meta") or document.get("meta")
    places = {
        "serverInfo": field_of(document, "serverInfo"),
        "server": document.get("server"),
        f"_meta.{_SERVER_IN_META}": meta.get(_SERVER_IN_META) if isinstance(meta, dict) else None,
    }
    for place, server in places.items():
        if isinstance(server, dict):
            fields = fields_at(f"{path}.{place}", server, {"name": Maybe(TEXT), "version": Maybe(TEXT)})
            return fields["name"], fields["version"]
    return None, None


def _tool(written: Any, path: str) -> PublishedTool:
    fields = fields_at(path, written, _TOOL)
    # A server in Go writes null for a tool that takes no parameters.
    takes_nothing = fields["inputSchema"] is None and "inputSchema" in written
    output = fields["outputSchema"]
    return PublishedTool(
        name=fields["name"],
        description=fields["description"] or None,
        input_schema={"type": "object"} if takes_nothing else _schema(fields["inputSchema"], f"{path}.inputSchema"),
        output_schema=None if output is None else _schema(output, f"{path}.outputSchema"),
        hints={name: hint for name, hint in (fields["annotations"] or {}).items() if hint is not None} or None,
    )


def _schema(written: Any, path: str) -> Any:
    if not isinstance(written, dict):
        raise ShapeError("is missing" if written is None else "is not an object", path)
    return well_formed_schema(written, path)
