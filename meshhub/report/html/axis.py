"""Time as a share of a width. Times are drawn as they were recorded: a skewed clock is never corrected."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from meshhub.common.text import format_duration


class Span(NamedTuple):
    """In milliseconds. What has not ended has no `end`."""

    start: int
    end: int | None

    @property
    def duration_ms(self) -> int | None:
        return None if self.end is None else self.end - self.start


def span_of(started_at: str | None, ended_at: str | None) -> Span | None:
    return Span(_milliseconds(started_at), _milliseconds(ended_at) if ended_at else None) if started_at else None


def _milliseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1000)


class Axis:
    """From the earliest to the latest moment of the spans."""

    def __init__(self, spans: Iterable[Span | None]) -> None:
        moments = [moment for span in spans if span for moment in span if moment is not None]
        self.start = min(moments, default=0)
        self.length = max(moments, default=0) - self.start

    def place(self, span: Span) -> tuple[float, float]:
        """The left edge and the width, in percent. The shortest span can still be seen, and an open one runs on."""
        length = self.length or 1
        first, last = sorted((span.start, self.start + length if span.end is None else span.end))
        width = max((last - first) / length * 100, 0.4)
        return round(min((first - self.start) / length * 100, 100 - width), 2), round(width, 2)

    def ticks(self) -> list[str]:
        return ["0", format_duration(self.length / 2), format_duration(self.length)]
