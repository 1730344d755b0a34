"""Finds a real input and output for each of a step's input hashes.

Inputs and outputs, the payloads, are not kept when files are parsed. So the lines that hold them are read again.
"""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from msgspec import UNSET

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.common.value import Value
from meshhub.dataset import Dataset
from meshhub.ingest.raw_lines import read_lines, read_rows

_SIDES = ("input", "output")
_Json = Mapping[str, Any]


class Sample(Value, frozen=True, kw_only=True):
    """The input and output of one example, and the file and line that they came from.

    `of` says whose they are: the `step`'s if it has any, else its `execution`'s, else the whole `record`'s. If `is_cut`
    is set, a payload was too long, and is given as a string with the beginning of its JSON.
    """

    of: str
    input: Any = UNSET
    output: Any = UNSET
    is_cut: bool | None = None
    file: str
    line: int


def read_samples(
    dataset: Dataset,
    step: Mapping[str, Any],
    most: int | None,
    wanted: Mapping[str, str],
    decisions: Mapping[str, str | None],
) -> dict[str, Sample]:
    """Returns a sample for each input hash whose example has a payload.

    `wanted` maps each input hash to its example execution, and `decisions` maps it to what that execution decided.
    """
    samples = {}
    places = dataset.engine.tuples("radar/sample_places", **step, most=most)
    for file_number, rows in groupby(places, key=lambda row: row[0]):
        source, own = dataset.sources[file_number], list(rows)
        for (*_, number, hashes), line in zip(own, read_lines(source, (row[1:3] for row in own)), strict=True):
            record = json.loads(line, parse_int=_number)
            for each in hashes:
                holders = _holders(record, wanted[each], step["component"], each)
                if found := next((pair for pair in holders if any(pair[1].get(s) is not None for s in _SIDES)), None):
                    samples[each] = Sample(of=found[0], file=source.name, line=number, **_payloads(found[1]))
    return samples | dict(_of_formats(dataset, wanted, decisions))


def _of_formats(
    dataset: Dataset, wanted: Mapping[str, str], decisions: Mapping[str, str | None]
) -> Iterator[tuple[str, Sample]]:
    """Yields the samples of executions that were made from spans, or from another format without records."""
    examples = [{"input_hash": key, "execution_id": each, "decision": decisions[key]} for key, each in wanted.items()]
    for own_format in dataset.formats:
        places = dataset.engine.tuples(f"sources/{own_format.name}/sample_places", examples=json.dumps(examples))
        for file_number, rows in groupby(places, key=lambda row: row[0]):
            source, own = dataset.sources[file_number], list(rows)
            found = read_rows(
                source, ((offset, length, key) for _, offset, length, _, key, _ in own), own_format.rows_in
            )
            for (*_, number, _, input_hash), row in zip(own, found, strict=True):
                if row and (payloads := _payloads(own_format.payloads_of(row))):
                    yield input_hash, Sample(of="step", file=source.name, line=number, **payloads)


def _number(text: str) -> int | float:
    return int(text) if len(text) < 100 else float(text)  # `int` refuses a number with thousands of digits.


def _holders(record: _Json, execution_id: str, component: str, input_hash: str) -> Iterator[tuple[str, _Json]]:
    executions = [record]
    for execution in executions:
        executions += execution["children"]
        if well_formed(execution["executionId"]) == execution_id:
            for step in execution["steps"]:
                if (well_formed(step["step"]["component"]["name"]), step.get("inputHash")) == (component, input_hash):
                    yield "step", step
            yield "execution", execution
    yield "record", record


def _payloads(holder: _Json) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for side in (side for side in _SIDES if holder.get(side) is not None):
        text = well_formed(json.dumps(holder[side], ensure_ascii=False, separators=(",", ":")))
        if len(text) > limits.SAMPLE_LENGTH:
            found |= {side: text[: limits.SAMPLE_LENGTH] + "…", "is_cut": True}
        else:
            found[side] = json.loads(text)
    return found
