"""Reads the output of `agboss describe --json`. If its contracts do not parse, the rest is kept with a warning."""

from typing import Any

import msgspec

from meshhub.common.errors import InputError
from meshhub.common.text import well_formed
from meshhub.formats.agboss.contracts import read_contracts
from meshhub.formats.agboss.documents import check_format, field_fault, fields_of
from meshhub.model.declared import Channel, Contracts, Snapshot, Workflow
from meshhub.scanner.shapes import ANY, FLAG, TEXT, Maybe, Shape, ShapeError

_APPLICATION: Shape = {
    "name": TEXT,
    "version": TEXT,
    "channels": [{"name": TEXT, "isRole": Maybe(FLAG)}],
    "contracts": ANY,
}
_WORKFLOW: Shape = {
    "name": TEXT,
    "version": TEXT,
    "configHash": TEXT,
    "nodes": [{"name": TEXT, "kind": TEXT}],
    "tools": [{"name": TEXT, "kind": TEXT, "server": Maybe(TEXT)}],
}


def read_snapshot(document: dict[str, Any], file: str) -> tuple[Snapshot, list[str]]:
    """The snapshot and its warnings. `document` is any decoded object with `"command": "describe"`."""
    file = well_formed(file)
    check_format(document, file, "describe", "schema", 1)
    if not fields_of(document, {"ok": FLAG}, file)["ok"]:
        raise _failed_describe(document.get("error"), file)
    result = fields_of(document, {"result": {"application": _APPLICATION, "workflows": [_WORKFLOW]}}, file)["result"]
    application = result["application"]
    contracts, warnings = _contracts(application["contracts"], file)
    snapshot = Snapshot(
        name=application["name"],
        version=application["version"],
        file=file,
        channels=msgspec.convert(application["channels"], list[Channel]),
        workflows=msgspec.convert(result["workflows"], list[Workflow]),
        contracts=contracts,
    )
    return snapshot, warnings


def _failed_describe(error: Any, file: str) -> InputError:
    said = error.get("message") if isinstance(error, dict) else None
    cause = f": {well_formed(' '.join(said.split())[:200])}" if isinstance(said, str) else ""
    return InputError("hub.input-schema", f'{file}: is the output of a failed describe ("ok": false){cause}')


def _contracts(declared: Any, file: str) -> tuple[Contracts | None, list[str]]:
    if declared is None:
        return None, []
    try:
        contracts, warnings = read_contracts(declared, "result.application.contracts")
    except ShapeError as error:
        fault = field_fault(file, error)
        if fault.code == "hub.input-limit":
            raise fault from None
        return None, [f"{fault.message}; no declared contracts read from this snapshot"]
    return contracts, [f"{file}: {warning}" for warning in warnings]
