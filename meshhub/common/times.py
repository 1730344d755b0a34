"""Converts times. Users type ISO 8601 with a zone and read UTC with milliseconds. Files count from 1970."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_time(text: str) -> datetime:
    """Parses a time into UTC. The message of a `ValueError` is worded to follow the field's name."""
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is not None:
            return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("is not an ISO 8601 time, such as 2026-10-16T09:00:00Z") from None
    raise ValueError("is a time without a zone: end it with Z or an offset such as +02:00")


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def format_epoch_ms(milliseconds: int) -> str:
    return format_time(_EPOCH + timedelta(milliseconds=milliseconds))


def to_epoch_us(moment: datetime) -> int:
    """The microseconds since 1970. This is exact, unlike `datetime.timestamp`, which gives a float."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_epoch_us(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)
