"""Defines `RECORDS`, the format of record files, and explains what is wrong with a line that holds no record."""

import json
from typing import Any

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.formats.agboss.record_shape import RECORD, RECORD_KIND, RECORD_SCHEMA
from meshhub.model.tables import RECORD_TABLES, REPETITIVE
from meshhub.scanner.json_values import NESTED_TOO_DEEP, refuse_constant
from meshhub.scanner.line_format import Counts, LineFormat, Parser, Refuse
from meshhub.scanner.shapes import ShapeError

LINE_TOO_LONG = ShapeError(f"is past the limit of {limits.LINE_BYTES // limits.MIB} MiB a line", code="hub.input-limit")


def banner_advice(text: str) -> str | None:
    """Says what to do if the text begins with something that tools or people often put before JSON."""
    if text.lstrip().startswith(("> ", "npm ", "yarn run ")):
        return "it looks like npm's banner; write the file with `npm run --silent`"
    if text.lstrip().startswith(("```", "//")):
        return "it begins with a code fence or a comment, which JSON cannot hold; remove that line"
    return None


def quoted(value: Any) -> str:
    """Formats a value for a message: as JSON cut to 80 characters, or as "an object" or "an array"."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    return well_formed(json.dumps(value, ensure_ascii=False))[:80].removesuffix(".0")


def load_record(line: bytearray, is_unended: bool) -> dict[str, Any]:
    """Parses a record without checking its fields, or raises `ShapeError`. `is_unended` means no newline follows."""
    value = _parse_json(line, is_unended)
    if not isinstance(value, dict):
        raise ShapeError("is not an object" + (": it is an array" if isinstance(value, list) else ""))
    if (kind := value.get("kind")) != RECORD_KIND:
        found = 'has no "kind"' if kind is None else f"is of kind {quoted(kind)}"
        raise ShapeError(f"is not an {RECORD_KIND}: it {found}")
    if type(schema := value.get("schema")) is float and schema != RECORD_SCHEMA:
        advice = ": upgrade meshhub" if schema > RECORD_SCHEMA else ""
        raise ShapeError(f"is {quoted(schema)}; this meshhub reads record schema {RECORD_SCHEMA}{advice}", ".schema")
    return value


def _parse_json(line: bytearray, is_unended: bool) -> Any:
    try:
        # Whole numbers as floats, since `int` refuses thousands of digits even in a field that is not read.
        return json.loads(line.decode("utf-8-sig"), parse_constant=refuse_constant, parse_int=float)
    except RecursionError:
        raise ShapeError(NESTED_TOO_DEEP, code="hub.input-limit") from None
    except UnicodeDecodeError as error:
        if not (is_unended and error.end >= len(error.object)):
            raise ShapeError(f"is not UTF-8 (byte {error.start + 1}): save the export as UTF-8") from None
        cause: str | None = _CUT_OFF
    except json.JSONDecodeError as error:
        cause = banner_advice(error.doc) or _cause_of(error, is_unended)
    except ValueError as error:
        cause = str(error)
    raise ShapeError(f"is not JSON: {cause}" if cause else "is not JSON")


_CUT_OFF = "the file ends inside it, as when an export is interrupted"


def _cause_of(error: json.JSONDecodeError, is_unended: bool) -> str | None:
    if error.msg == "Extra data" and error.doc[error.pos] == "{":
        return "it holds several records; each needs its own line, ended by LF or CRLF"
    if error.doc.strip() in ("{", "["):
        return "it looks pretty-printed; an export holds one record a line"
    return _CUT_OFF if is_unended and error.doc.startswith("{") and error.msg != "Extra data" else None


def _arrow_parser(counts: Counts, refuse: Refuse) -> Parser:
    from meshhub.formats.agboss.arrow_parser import ArrowParser  # It is slow to import, and seldom needed.

    return ArrowParser(counts, refuse)


RECORDS = LineFormat(RECORD_KIND, RECORD, RECORD_TABLES, load_record, _arrow_parser, dictionaries=REPETITIVE)
