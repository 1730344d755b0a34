"""Caches the results of queries, so that a second run on the same inputs need not start DuckDB at all."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from meshhub.common import limits

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Answer(NamedTuple):
    """The result of one query: its column names and all of its rows."""

    names: list[str]
    rows: list[tuple[Any, ...]]


def answer_of(connection: "DuckDBPyConnection", text: str, parameters: dict[str, Any]) -> Answer:
    result = connection.execute(text, parameters)
    return Answer([column[0] for column in result.description], result.fetchall())


class Answers:
    """The cached results of queries, looked up by a query's name and parameters.

    `saved` is what an earlier run passed to `remember`. The caller must make sure that it was made from the same inputs
    and the same code, since nothing here checks that.
    """

    def __init__(self, saved: bytes | None, remember: Callable[[bytes], None]) -> None:
        self._remember = remember
        self._encoded = msgspec.msgpack.decode(saved, type=dict[bytes, bytes]) if saved else {}
        self._size = self._saved_size = sum(len(key) + len(value) for key, value in self._encoded.items())

    def get(self, query: str, parameters: dict[str, Any]) -> Answer | None:
        encoded = self._encoded.get(_key(query, parameters))
        return _decoded(encoded) if encoded else None

    def put(self, query: str, parameters: dict[str, Any], answer: Answer) -> None:
        key, encoded = _key(query, parameters), msgspec.msgpack.encode(answer)
        size = self._size + len(key) + len(encoded)
        # A decimal, a date or a NaN would be decoded as something else, so an answer that holds one is not cached.
        if size <= limits.CACHED_ANSWER_BYTES and _decoded(encoded) == answer:
            self._encoded[key], self._size = encoded, size

    def save(self) -> None:
        if self._size > self._saved_size:
            self._remember(msgspec.msgpack.encode(self._encoded))


def _key(query: str, parameters: dict[str, Any]) -> bytes:
    return msgspec.msgpack.encode([query, parameters])


def _decoded(encoded: bytes) -> Answer:
    return msgspec.msgpack.decode(encoded, type=Answer)
