"""What is wrong, worst first, with effects under their source. The page and the terminal show this one list."""

from meshhub.dataset import Dataset
from meshhub.report.attention.item import Item
from meshhub.report.attention.remarks import failing_suites, remarks
from meshhub.report.attention.troubles import troubles

__all__ = ["Item", "needs_attention"]


def needs_attention(dataset: Dataset, *, is_public: bool = True) -> list[Item]:
    """Those of the level `info` come last: they are worth knowing, and nothing is failing for them.

    Items that are `is_public` name no user or session.
    """
    return [*troubles(dataset, is_public=is_public), *failing_suites(dataset), *remarks(dataset)]
