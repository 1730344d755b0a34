"""Reads a snapshot's contracts, in every spelling that AGBoss releases have used. A fault is a `ShapeError`."""

import contextlib
from collections.abc import Container
from typing import Any

import msgspec

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.model.declared import CHECKED_KINDS, Contracts, Export, Import
from meshhub.scanner.shapes import ANY, FLAG, TEXT, Maybe, Shape, ShapeError, checked

_OTHER_SPELLING = {"skill": "start", "expose": "endpoint"}
_TARGET_NAMES = {"a2a": ("skill",), "mcp": ("expose",)}
# These hold schemas by name or position, and are no level of nesting themselves.
_SCHEMA_GROUPS = {"properties", "patternProperties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"}

_DTO: dict[str, Shape] = {"dto": TEXT, "schemaHash": TEXT}
_USED_BY: Shape = [{"workflow": TEXT, "tool": TEXT}]
_EXPORT: dict[str, Shape] = {"expose": TEXT, "version": TEXT, "input": Maybe(_DTO)}
_EXPORTS: dict[str, dict[str, Shape]] = {
    "a2a": _EXPORT | {"skill": TEXT, "workflow": TEXT, "outputs": [_DTO | {"finish": TEXT}]},
    "mcp": _EXPORT | {"tool": TEXT},
}
_A2A_IMPORT: Shape = {
    "client": TEXT,
    "target": {"application": TEXT, "skill": TEXT, "finishes": Maybe([TEXT])},
    "usedBy": _USED_BY,
    "input": _DTO,
    "output": _DTO,
}
_FOREIGN_IMPORT: Shape = {"client": TEXT, "usedBy": _USED_BY, "input": Maybe(_DTO), "output": Maybe(_DTO)}
_MCP_IMPORT: Shape = {
    "server": TEXT,
    "tool": TEXT,
    "target": Maybe({"application": TEXT, "expose": TEXT}),
    "usedBy": _USED_BY,
    "input": Maybe(_DTO),
    "output": Maybe(_DTO),
}


def read_contracts(declared: Any, path: str) -> tuple[Contracts, list[str]]:
    """The contracts, and a warning for each import that cannot be checked. `path` starts the name of each field."""
    parts = _checked_at(path, declared, {"exports": [ANY], "imports": [ANY], "schemas": ANY})
    exports = [_export(each, f"{path}.exports[{index}]") for index, each in enumerate(parts["exports"])]
    imports = [_import(each, f"{path}.imports[{index}]") for index, each in enumerate(parts["imports"])]
    _checked_at(f"{path}.schemas", parts["schemas"], {})
    schemas = {well_formed(name): _schema(each, f"{path}.schemas.{name}") for name, each in parts["schemas"].items()}
    warnings = [
        f'{path}.imports[{index}] is of the unknown kind "{each.kind}", and is not checked'
        for index, each in enumerate(imports)
        if each.kind not in CHECKED_KINDS
    ]
    return Contracts(exports, imports, schemas), warnings


def _checked_at(path: str, value: Any, shape: Shape) -> Any:
    try:
        return checked(value, shape)
    except ShapeError as error:
        raise ShapeError(error.problem, path + error.path, error.code) from None


def _respelled(fields: Any, names: Container[str], path: str) -> Any:
    """Fills in each absent field of `names` from its other spelling. A fault is reported under that spelling."""
    for name, other in _OTHER_SPELLING.items():
        if name in names and isinstance(fields, dict) and fields.get(name) is None:
            fields = fields | {name: _checked_at(path, fields, {other: Maybe(TEXT)})[other]}
    return fields


def _export(declared: Any, path: str) -> Export:
    kind = _checked_at(path, declared, {"kind": TEXT})["kind"]
    shape = _EXPORTS.get(kind, {})
    fields = _checked_at(path, _respelled(declared, shape, path), shape)
    return msgspec.convert({"kind": kind, "outputs": []} | fields, Export)


def _import(declared: Any, path: str) -> Import:
    kind = _checked_at(path, declared, {"kind": TEXT})["kind"]
    declared = declared | {"target": _respelled(declared.get("target"), _TARGET_NAMES.get(kind, ()), f"{path}.target")}
    if kind == "a2a":
        is_foreign = _checked_at(path, declared, {"foreign": Maybe(FLAG)})["foreign"] and declared["target"] is None
        fields = _checked_at(path, declared, _FOREIGN_IMPORT if is_foreign else _A2A_IMPORT)
        contract = fields["client"]
    elif kind == "mcp":
        fields = _checked_at(path, declared, _MCP_IMPORT)
        contract = f"{fields['server']}.{fields['tool']}"
    else:
        fields = _familiar_fields(declared)
        contract = fields["client"] or kind
    if target := fields.get("target"):
        target["name"] = target.get("skill") or target.get("expose") or ""
    return msgspec.convert(fields | {"kind": kind, "contract": contract}, Import)


def _familiar_fields(declared: dict[str, Any]) -> dict[str, Any]:
    """The fields that an import of an unknown kind shares with the known kinds. None of them is required."""
    shapes: dict[str, Shape] = {
        "client": TEXT,
        "target": {"application": TEXT, "skill": Maybe(TEXT), "expose": Maybe(TEXT)},
        "usedBy": _USED_BY,
    }
    fields: dict[str, Any] = {"client": None, "usedBy": []}
    for name, shape in shapes.items():
        with contextlib.suppress(ShapeError):
            fields[name] = checked(declared.get(name), shape)
    return fields


def _schema(entry: Any, path: str) -> Any:
    schema = _checked_at(path, entry, {"jsonSchema": ANY})["jsonSchema"]
    if not isinstance(schema, dict | bool):
        raise ShapeError("is not an object", f"{path}.jsonSchema")
    return well_formed_schema(schema, f"{path}.jsonSchema")


def well_formed_schema(value: Any, path: str, depth: int = 1, is_group: bool = False) -> Any:
    """Copies a schema with every string made valid UTF-8. Raises `ShapeError` if it is nested too deeply."""
    if isinstance(value, str):
        return well_formed(value)
    if not isinstance(value, dict | list):
        return value
    # A schema at the last level may still hold a list of names or values.
    if depth > limits.SCHEMA_DEPTH + isinstance(value, list) and not is_group:
        raise ShapeError(f"nests past the limit of {limits.SCHEMA_DEPTH} levels", path, "hub.input-limit")
    if isinstance(value, list):
        return [well_formed_schema(item, path, depth + (not is_group)) for item in value]
    copy = {}
    for key, item in value.items():
        copy[well_formed(key)] = well_formed_schema(
            item, path, depth + (not is_group), not is_group and key in _SCHEMA_GROUPS
        )
    return copy
