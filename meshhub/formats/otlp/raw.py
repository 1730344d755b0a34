"""Parses whole spans from a line that is read again, for `raw_spans` and for the radar's samples."""

import base64
import contextlib
import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from meshhub.formats.otlp.conventions import writers

Json = dict[str, Any]

# The lists and objects that lead from a line to its spans, in any dialect.
_HOLDERS = ("trace", "result", "data", "resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans")
_SERVER = ("2", "server", "span_kind_server")
_PAYLOADS = {"input": ("input-hash",), "output": ("answer-hash", "answer", "arguments-hash", "asked-tool")}


def spans_in(line: str) -> dict[str, Json]:
    """The `attributes` and the `span` of each span in the line, by the key that `raw_places.sql` gives it.

    If the line has copies of a span, the one that ended last is taken.
    """
    found: dict[str, Json] = {}
    for span in sorted(_spans_under(json.loads(line, parse_int=_number)), key=_end, reverse=True):
        attributes = _unboxed_pairs(span.get("attributes") or span.get("tags"))
        is_server = str(span.get("kind", attributes.get("span.kind"))).lower() in _SERVER
        ids = _hex(span.get("traceId") or span.get("traceID"), 32) + _hex(span.get("spanId") or span.get("spanID"), 16)
        found.setdefault(f"{ids}{str(is_server).lower()}", {"attributes": attributes, "span": span})
    return found


def payloads_of(row: Json) -> Json:
    """The `input` and `output` of a model call that `spans_in` gave, where it has them."""
    events = [each for each in row["span"].get("events") or () if str(each.get("name")).startswith("gen_ai.")]
    of_events = {
        "input": [_unboxed_pairs(each.get("attributes")) for each in events if each["name"] != "gen_ai.choice"],
        "output": [_unboxed_pairs(each.get("attributes")) for each in events if each["name"] == "gen_ai.choice"],
    }
    payloads = {}
    for side, figures in _PAYLOADS.items():
        globs = [key.format(number="*") for each in writers() for name in figures for key in each.keys.get(name, ())]
        said = {key: value for key, value in row["attributes"].items() if any(fnmatchcase(key, it) for it in globs)}
        payloads[side] = _parsed(*said.values()) if len(said) == 1 else said or of_events[side] or None
    return payloads


def _spans_under(value: Any) -> Iterator[Json]:
    for holder in value if isinstance(value, list) else [value]:
        if isinstance(holder, dict):
            yield from holder.get("spans") or ()
            for name in _HOLDERS:
                yield from _spans_under(holder.get(name))


def _number(text: str) -> int | float:
    return int(text) if len(text) < 100 else float(text)  # `int` refuses thousands of digits


def _end(span: Json) -> float:
    return float(span.get("endTimeUnixNano") or span.get("duration") or 0)


def _hex(identifier: str | None, digits: int) -> str:
    text = identifier or ""
    return (base64.b64decode(text, "-_").hex() if text.endswith("=") else text.lower()).zfill(digits)[-digits:]


def _unboxed_pairs(pairs: Any) -> Json:
    listed = pairs if isinstance(pairs, list) else ()
    return {each["key"]: _unboxed(each.get("value")) for each in listed if isinstance(each, dict) and each.get("key")}


def _unboxed(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    box, held = next(((box, held) for box, held in value.items() if held is not None), (None, None))
    if box == "intValue":
        return _parsed(held)
    if (
        box in ("arrayValue", "kvlistValue")
        and isinstance(held, dict)
        and isinstance(items := held.get("values", []), list)
    ):
        return list(map(_unboxed, items)) if box == "arrayValue" else _unboxed_pairs(items)
    return held


def _parsed(value: Any) -> Any:
    """Parses a value that is JSON text. Any other value is returned unchanged."""
    with contextlib.suppress(TypeError, ValueError, RecursionError):
        return json.loads(value, parse_int=_number, parse_constant=str)
    return value
