"""The first lines of `show`: the weightiest items that need attention, in their order, and what the mesh cost."""

from collections.abc import Iterator, Sequence

from meshhub.common.text import counted
from meshhub.dataset import Dataset
from meshhub.report.attention import Item
from meshhub.report.text.spend import total_words, unpriced_words

_MOST_HEADLINES = 8


def headlines(dataset: Dataset, items: Sequence[Item]) -> list[str]:
    """`items` are those of `needs_attention`. A line that is indented says more of the one above it."""
    everything = [each for item in items for each in (item, *item.effects)]
    told = [each.headline for each in everything if each.headline]
    lines = [line for headline in told[:_MOST_HEADLINES] for line in headline]
    summed = {each.cause.key for item in everything for each in item.causes}
    if rest := len(told[_MOST_HEADLINES:]):
        lines.append(f"and {counted(rest, 'more finding')}: meshhub changes, meshhub failures")
    elif rest := sum(each.requests > 0 and each.key not in summed for each in dataset.causes):
        lines.append(f"and {counted(rest, 'more cause')} of failed requests: meshhub failures")
    return [*lines, *_spend(dataset)]


def _spend(dataset: Dataset) -> Iterator[str]:
    spend, entries = dataset.spend, dataset.ledger.by_entry
    if spend.total_usd or spend.unpriced_calls:
        parts = [f"spend: {total_words(spend)}"]
        if len(entries) > 1 and spend.total_usd > 0:
            parts.append(f"{entries[0].share:.0%} is requests to {entries[0].entry_application} › {entries[0].entry}")
        yield "; ".join(parts + [unpriced_words(spend.unpriced_calls)] * bool(spend.unpriced_calls))
