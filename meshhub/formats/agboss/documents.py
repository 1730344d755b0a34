"""Checks shared by the readers of JSON documents.

A fault names the file and the field, and a newer format is refused.
"""

from typing import Any

from meshhub.common.errors import InputError
from meshhub.common.text import well_formed
from meshhub.scanner.shapes import WHOLE, Shape, ShapeError, checked


def field_fault(file: str, error: ShapeError) -> InputError:
    return InputError(error.code, well_formed(f"{file}: {str(error).lstrip('. ')}"))


def fields_of(document: dict[str, Any], shape: Shape, file: str) -> Any:
    try:
        return checked(document, shape)
    except ShapeError as error:
        raise field_fault(file, error) from None


def check_format(document: dict[str, Any], file: str, kind: str, key: str, newest: int) -> None:
    """Refuses a document whose format number, under `key`, is not from 1 to `newest`."""
    found = fields_of(document, {key: WHOLE}, file)[key]
    if not 1 <= found <= newest:
        known = "1" if newest == 1 else f"1 to {newest}"
        advice = ": upgrade meshhub" if found > newest else ""
        message = f"{file}: {kind} {key} {found} is not supported; this meshhub reads {key} {known}{advice}"
        raise InputError("hub.input-schema", well_formed(message))
