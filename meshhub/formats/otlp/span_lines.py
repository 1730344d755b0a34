"""Loads a line or a document of traces as JSON, and words what is wrong with one that is not."""

import json
from typing import Any

from meshhub.formats.agboss.record_lines import banner_advice, quoted
from meshhub.formats.otlp.span_shape import TRACES_KIND
from meshhub.scanner.json_values import NESTED_TOO_DEEP, load_exactly
from meshhub.scanner.shapes import ShapeError

_CUT_OFF = "the file ends inside it, as when it is copied while it is being written"


def load_traces(line: bytearray, is_unended: bool) -> Any:
    """Parses JSON without checking its fields, or raises `ShapeError`. `is_unended` means that no newline follows."""
    try:
        value = load_exactly(line.decode("utf-8-sig"))
    except RecursionError:
        raise ShapeError(NESTED_TOO_DEEP, code="hub.input-limit") from None
    except UnicodeDecodeError as error:
        if is_unended and error.end >= len(error.object):
            raise ShapeError(f"is not JSON: {_CUT_OFF}") from None
        raise ShapeError(f"is not UTF-8 (byte {error.start + 1}): save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise ShapeError(f"is not JSON: {_cause_of(error, is_unended)}") from None
    except ValueError as error:
        raise ShapeError(f"is not JSON: {error}") from None
    if isinstance(value, dict) and (kind := value.get("kind")) not in (None, TRACES_KIND):
        raise ShapeError(f"is of kind {quoted(kind)}, in a file of traces: keep each kind in a file of its own")
    return value


def _cause_of(error: json.JSONDecodeError, is_unended: bool) -> str:
    if advice := banner_advice(error.doc):
        return advice
    if error.msg == "Extra data" and error.doc[error.pos] in "{[":
        return "it holds several documents; each needs a line of its own (`jq -c` writes that)"
    if is_unended and (error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")):
        return _CUT_OFF
    if "\n" in error.doc:
        return f"{error.msg} at line {error.lineno}, column {error.colno}"
    is_last = is_unended and error.doc.startswith(("{", "[")) and len(error.doc) - error.pos < len("false")
    return _CUT_OFF if is_last and error.msg != "Extra data" else f"{error.msg} at column {error.colno}"
