"""The few lines that say what matters most: what is refused, why requests fail, what got worse, and what it cost."""

from collections.abc import Iterator, Sequence

from meshhub.common.text import counted
from meshhub.dataset import Dataset
from meshhub.model.causes import CauseEvidence, Refusals
from meshhub.report.text.changes import coincidences, sentence
from meshhub.report.text.failures import cause_sentence, refusal_sentence
from meshhub.report.text.spend import total_words, unpriced_words
from meshhub.report.text.wording import listed

_MOST_OF_A_KIND = 3


def headlines(dataset: Dataset) -> list[str]:
    """None without records."""
    refusals = dataset.refusals
    causes = [each.cause for each in dataset.cause_evidence if each.cause.requests and not _is_told(each, refusals)]
    return [
        *_first([refusal_sentence(each) for each in refusals], "broken contract", "failures"),
        *_first([cause_sentence(each) for each in causes], "cause", "failures"),
        *_first(list(_changes(dataset)), "change", "changes"),
        *_spend(dataset),
    ]


def _first(lines: list[str], noun: str, command: str) -> list[str]:
    rest = len(lines) - _MOST_OF_A_KIND
    return lines[:_MOST_OF_A_KIND] + [f"  and {counted(rest, f'more {noun}')}: meshhub {command}"] * (rest > 0)


def _is_told(evidence: CauseEvidence, refusals: Sequence[Refusals]) -> bool:
    """Whether the lines on refusals account for every request that this cause failed."""
    cause = evidence.cause
    own = [each for each in refusals if each.producer == cause.application and cause.code in each.codes]
    return sum(each.requests for each in own) >= cause.requests


def _changes(dataset: Dataset) -> Iterator[str]:
    worse = [each for each in dataset.changes if each.is_worse]
    sources = {each.application for each in worse if not each.source}
    for change in worse:
        if change.source not in sources:
            line = f"{change.application}: {sentence(change)}"
            if events := coincidences(change):
                line += f"; coincides with {', '.join(events)}"
            effects = [it.application for it in worse if (it.source, it.figure) == (change.application, change.figure)]
            yield f"{line}; {listed(list(dict.fromkeys(effects)))} followed" if effects else line


def _spend(dataset: Dataset) -> Iterator[str]:
    spend, entries = dataset.spend, dataset.ledger.by_entry
    if spend.total_usd or spend.unpriced_calls:
        parts = [f"spend: {total_words(spend)}"]
        if len(entries) > 1 and spend.total_usd > 0:
            parts.append(f"{entries[0].share:.0%} is requests to {entries[0].entry_application} › {entries[0].entry}")
        yield "; ".join(parts + [unpriced_words(spend.unpriced_calls)] * bool(spend.unpriced_calls))
