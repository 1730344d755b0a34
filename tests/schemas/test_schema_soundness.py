"""Over random schemas from every keyword, a second validator agrees with each answer.

`SCHEMA_PAIRS=100000 pytest tests/schemas/test_schema_soundness.py` runs it for longer.
"""

import os
import random
from collections import Counter

from meshhub.schemas import compare
from tests.schemas import drawing
from tests.schemas.asking import answer_of, as_meant, as_sent, has_example, validator

PAIRS = int(os.environ.get("SCHEMA_PAIRS", "500"))
FIRST_SEED = int(os.environ.get("SCHEMA_SEED", "0"))


def test_compatible_is_a_proof_and_an_example_is_real():
    answers, keywords, sent = Counter(), set(), 0
    values = [drawing.value(random.Random(seed)) for seed in range(3000)]
    for seed in range(FIRST_SEED, FIRST_SEED + PAIRS):
        chance = random.Random(seed)
        sender, receiver = drawing.pair(chance)
        found = compare(sender, receiver)
        answers[answer_of(found)] += 1
        keywords.update(name for _, place in drawing.places(receiver) for name in place)
        allows, accepts = validator(as_meant(sender)).is_valid, validator(as_meant(receiver)).is_valid
        if has_example(found):
            assert allows(found.example) and not accepts(found.example), (seed, sender, receiver, found)
        elif answer_of(found) == "compatible" and sender != receiver:
            is_sent, is_promised = validator(as_sent(sender)).is_valid, validator(sender).is_valid
            for value in filter(allows, drawing.SCALARS + chance.sample(values, 150)):
                sent += 1
                assert accepts(value) or not (is_sent(value) and is_promised(value)), (seed, sender, receiver, value)
    assert keywords >= {"$ref", *(name for group in drawing.GROUPS.values() for name in group)}
    assert min(answers["compatible"], answers["broken"]) > PAIRS / 4
    assert answers["unchecked"] < PAIRS / 20
    assert sent > PAIRS * 5
