"""Scores the comparison on pairs whose answer comes from elsewhere.

`python -m tests.schemas.scoring [PAIRS.jsonl ...]` prints the table of `docs/contracts.md`.
"""

import json
import sys
from collections import defaultdict
from itertools import permutations
from pathlib import Path

from meshhub.schemas import compare
from tests.schemas.asking import answer_of, as_meant, as_sent, has_example, validator

CORPUS = Path(__file__).parent / "corpus"
OUTCOMES = ("missed", "false alarm", "unchecked", "broken", "example", "wrong example")


def labelled_pairs(path):
    """A line is `{name, sender, receiver, compatible}`."""
    return [json.loads(line) for line in Path(path).read_text().split("\n") if line]


def library_pairs(library):
    """Every ordered pair of field types. It is known to break if the library itself tells them apart on a sample."""
    samples = [{"field": each} for each in json.loads((CORPUS / "samples.json").read_text())]
    types = json.loads((CORPUS / f"{library}.json").read_text())["types"]
    for each in types:
        is_sent, is_valid = validator(as_sent(each["schema"])).is_valid, validator(as_meant(each["schema"])).is_valid
        each["sends"] = {number for number in each["accepts"] if is_sent(samples[number])}
        # What the library refuses without saying so in its schema cannot be known from the schema.
        each["refuses"] = {number for number in range(len(samples)) if number not in each["accepts"]}
        if not any("format" in place for place in _objects(each["schema"])):
            each["refuses"] = {number for number in each["refuses"] if not is_valid(samples[number])}
    return [
        {"name": f"{one['name']} → {other['name']}", "sender": one["schema"], "receiver": other["schema"]}
        | {"compatible": False if one["sends"] & other["refuses"] else None}
        for one, other in permutations(types, 2)
    ]


def _objects(value):
    found = [value]
    for each in found:
        found += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
    return [each for each in found if isinstance(each, dict)]


def score(pairs):
    """The names of the pairs with each outcome. Where `compatible` is `None`, a break must prove itself."""
    names = defaultdict(list)
    for pair in pairs:
        found, name, expected = compare(pair["sender"], pair["receiver"]), pair["name"], pair["compatible"]
        answer = answer_of(found)
        names[answer].append(name)
        if has_example(found):
            names["example" if _is_real(found.example, pair) else "wrong example"].append(name)
        if answer == "compatible" and expected is False:
            names["missed"].append(name)
        if answer == "broken" and (expected or (expected is None and not has_example(found))):
            names["false alarm"].append(name)
    return names


def _is_real(example, pair):
    """Of a format that the second validator cannot check, the receiver's refusal is not held against the example."""
    if r"\\p{" in json.dumps(pair["receiver"]):  # nor can it read a Unicode class
        return pair["compatible"] is False
    allows, accepts = (validator(as_meant(pair[side])) for side in ("sender", "receiver"))
    formats = {place["format"] for place in _objects(as_meant(pair["receiver"])) if "format" in place}
    return allows.is_valid(example) and (bool(formats) or not accepts.is_valid(example))


if __name__ == "__main__":
    sets = {name: library_pairs(name) for name in ("zod", "pydantic")} | {p: labelled_pairs(p) for p in sys.argv[1:]}
    for title, pairs in sets.items():
        names = score(pairs)
        print(title, len(pairs), "pairs:", ", ".join(f"{len(names[each])} {each}" for each in OUTCOMES))
        for outcome in ("missed", "false alarm", "unchecked", "wrong example"):
            for name in names[outcome]:
                print(f"  {outcome}: {name}")
