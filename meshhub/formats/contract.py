"""What a format such as OTLP must declare. Its SQL in `sql/sources/<name>` turns its rows into records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple, Protocol

from meshhub.common.config import Config
from meshhub.common.settings import Settings
from meshhub.scanner.line_format import LineFormat

Given = dict[str, tuple[dict[str, str], Sequence[Sequence[Any]]]]  # Each table's column types, and its rows.


class Queries(Protocol):
    """The part of the engine that a format is handed."""

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]: ...

    def provide_rows(
        self, name: str, columns: Mapping[str, str], rows: Callable[[], Iterable[Sequence[Any]]]
    ) -> None: ...


@dataclass
class Remarks:
    """A format's warnings and counts, which can only be known once the rows of all files are together."""

    warnings: list[str] = field(default_factory=list)
    in_flight: int = 0  # requests that are still arriving, and are left out
    housekeeping: int = 0  # health checks and the like, which are left out


class Recognition(NamedTuple):
    """The functions by which a format's files are recognised.

    `head` is a file's first bytes, and `start` is the same without any byte order mark and leading blanks.
    """

    by_start: Callable[[bytes], bool]
    by_content: Callable[[Any, bytes], bool]  # Takes the file's JSON value, if it is one, and its bytes.
    unread_form: Callable[[bytes, bytes], str | None]  # Takes `head` and `start`. Describes an unsupported form.
    is_one_document: Callable[[bytes, BinaryIO], bool]  # Takes `start` and the rest of the file.
    times_in: Callable[[bytes], Iterable[float]]  # The times of the rows in some lines, in seconds since 1970.


class ByShard(NamedTuple):
    """The format's relations that a large hub computes shard by shard, listed by the kits of `shards/kits.py`.

    A query over the whole hub may read only these, and those of the format's relations that are made from these alone.
    """

    lessons: Sequence[str]
    facts: Sequence[str]
    census: Sequence[str]
    details: Sequence[str]


@dataclass(frozen=True, eq=False)
class SqlFormat:
    """Everything that the rest of meshhub knows about one format."""

    name: str  # The name of its folders in `formats/` and `sql/sources/`, and of its SQL schema.
    kind: str  # The kind that reports give for its files.
    table: str  # the flat table that its lines fill
    bytes_a_row: int  # the memory that resolving takes, for each row of that table
    by_shard: ByShard
    left_out: Mapping[str, tuple[str, str]]  # For each count of dropped things, the noun and the reason for a warning.
    recognition: Recognition
    line_format: Callable[[Config], LineFormat]
    given: Callable[[Settings], Given]
    provide: Callable[[Queries], None]  # adds the given tables that depend on a query
    remarks: Callable[[Queries, Settings], Remarks]
    shared_names: Callable[[Queries], dict[str, list[str]]]  # The applications that share each short name.
    sampled: Callable[[Queries], dict[str, float]]  # by application, the share of its requests that was kept
    has_model_calls: Callable[[Queries], bool]
    views: Sequence[str]  # Its public views, which are in its SQL folder `views`.
    raw_view: str  # The view that reads whole rows from the files again, at the places that `raw_places.sql` lists.
    rows_in: Callable[[str], Mapping[str, dict[str, Any]]]  # Parses a line into its whole rows, by their `row_key`.
    payloads_of: Callable[[dict[str, Any]], dict[str, Any]]  # Picks the `input` and `output` from such a row.
