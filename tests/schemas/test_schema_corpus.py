"""The answers on what zod and Pydantic write, and on two published sets of pairs."""

import pytest

from tests.schemas.scoring import labelled_pairs, library_pairs, score
from tests.support.places import SHARED, needs_shared


@pytest.mark.parametrize("library", ["zod", "pydantic"])
def test_field_types_as_a_library_writes_them(library):
    """Every 13th pair, in which each type is still both sender and receiver. `scoring` runs them all."""
    pairs = library_pairs(library)[::13]
    names = score(pairs)
    assert names["missed"] == names["unchecked"] == names["wrong example"] == []
    assert len(names["false alarm"]) <= 0.005 * len(pairs)
    assert len(names["example"]) >= 0.95 * len(names["broken"])
    assert len(names["compatible"]) > 10


@needs_shared
@pytest.mark.parametrize(("name", "alarms", "unchecked"), [("official", 0, 0.01), ("sentry", 2, 0.03)])
def test_published_pairs(name, alarms, unchecked):
    pairs = labelled_pairs(SHARED / "real" / "schemas" / f"{name}.jsonl")
    names = score(pairs)
    assert names["missed"] == names["wrong example"] == []
    assert len(names["false alarm"]) <= alarms
    assert len(names["unchecked"]) <= unchecked * len(pairs)
    assert len(names["example"]) >= 0.9 * len(names["broken"])
