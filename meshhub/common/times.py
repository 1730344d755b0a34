"""Times come in as ISO 8601 with a zone, and go out as UTC with milliseconds."""

from datetime import UTC, datetime, timedelta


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
    return format_time(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds))
