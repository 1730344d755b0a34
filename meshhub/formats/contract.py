"""What a format declares if its lines are not records, and its SQL in `sql/sources/<name>` makes records of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple, Protocol

from meshhub.common.config import Config
from meshhub.common.settings import Settings
from meshhub.scanner.line_format import LineFormat

Given = dict[str, tuple[dict[str, str], Sequence[Sequence[Any]]]]  # by table, its columns' types and its rows


class Queries(Protocol):
    """The part of the engine that a format is handed."""

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]: ...

    def provide_rows(
        self, name: str, columns: Mapping[str, str], rows: Callable[[], Iterable[Sequence[Any]]]
    ) -> None: ...


@dataclass
class Remarks:
    """What there is to say once the rows of all files are together."""

    warnings: list[str] = field(default_factory=list)
    in_flight: int = 0  # requests that are still arriving, and are left out
    housekeeping: int = 0  # health checks and the like, which are left out


class Recognition(NamedTuple):
    """How its files are told. `head` is a file's first bytes, and `start` those past a byte order mark and blanks."""

    by_start: Callable[[bytes], bool]
    by_content: Callable[[Any, bytes], bool]  # from the file's JSON value, if it is one, and its bytes
    unread_form: Callable[[bytes, bytes], str | None]  # from `head` and `start`, words for a form that is not read
    is_one_document: Callable[[bytes, BinaryIO], bool]  # from `start` and the rest of the file
    times_in: Callable[[bytes], Iterable[float]]  # of the rows in some lines, in seconds since 1970


class ByShard(NamedTuple):
    """Its relations that a large hub takes from its shards, by the kits of `shards/kits.py`.

    No query over the whole hub may need any other of its relations, unless that is made of these alone.
    """

    lessons: Sequence[str]
    facts: Sequence[str]
    census: Sequence[str]
    details: Sequence[str]


@dataclass(frozen=True, eq=False)
class SqlFormat:
    name: str  # of its two folders, and of the schema of its relations
    kind: str  # of its files
    table: str  # the flat table that its lines fill
    bytes_a_row: int  # the memory that resolving takes, for each row of that table
    by_shard: ByShard
    left_out: Mapping[str, tuple[str, str]]  # by the name of a count of its files, the thing and what is said of it
    recognition: Recognition
    line_format: Callable[[Config], LineFormat]
    given: Callable[[Settings], Given]
    provide: Callable[[Queries], None]  # adds the given tables that depend on a query
    remarks: Callable[[Queries, Settings], Remarks]
    shared_names: Callable[[Queries], dict[str, list[str]]]  # by a name that several have, those applications
    sampled: Callable[[Queries], dict[str, float]]  # by application, the share of its requests that was kept
    has_model_calls: Callable[[Queries], bool]
    views: Sequence[str]  # public ones, in its folder `views`
    raw_view: str  # the one among them that reads the files again, by `raw_places.sql`
    rows_in: Callable[[str], Mapping[str, dict[str, Any]]]  # the whole rows of a line, by their `row_key`
    payloads_of: Callable[[dict[str, Any]], dict[str, Any]]  # the `input` and `output` in such a row
