"""The bytes that the hub skips, as awkward as real ones: escapes, non-ASCII text, changing types, rare huge values."""

from typing import Any

from benchmarks.generate.draws import Draws

_ANSWERS = (
    "Checked the account and replied with the details.",
    'Marked the case as "resolved" and sent a confirmation.',
    "Two entries match:\n- the first is complete\n- the second is still open",
    "Nothing more is needed; the total stays at €84.50.",
    "The request was passed to the Zürich warehouse.",
    "Asked for a photo of the label before going on.",
    "The policy allows this within 30 days of delivery ✅",
)
_PROSE = " ".join(_ANSWERS)
_ATTACHMENTS = ((1 / 50_000, 2_000_000), (1 / 500, 60_000))  # share of executions, typical characters


def request(draws: Draws, question: str) -> Any:
    if draws.chance(0.1):
        return question
    return {"text": question, "reference": f"R-{10_000 + draws.below(90_000)}"}


def answer(draws: Draws) -> Any:
    kind = draws.fraction()
    if kind < 0.4:
        return draws.pick(_ANSWERS)
    if kind < 0.8:
        return {"summary": draws.pick(_ANSWERS), "confidence": draws.below(100) / 100, "needsFollowUp": kind < 0.5}
    return [{"sku": f"SKU-{draws.below(9000)}", "units": draws.below(40), "note": None} for _ in range(draws.below(4))]


def contexts(draws: Draws, typical_characters: int) -> Any:
    if not typical_characters:
        return {}
    typical = next((size for share, size in _ATTACHMENTS if draws.chance(share)), typical_characters)
    start, length = draws.below(len(_PROSE)), draws.around(typical)
    text = (_PROSE * (length // len(_PROSE) + 2))[start : start + length]
    return {"retrieved": [{"source": f"handbook/{start}.md", "score": draws.below(1000) / 1000, "text": text}]}
