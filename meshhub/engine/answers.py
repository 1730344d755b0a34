"""Remembers what queries gave, so that a run on the same rows need not start DuckDB at all."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from meshhub.common import limits

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Answer(NamedTuple):
    names: list[str]
    rows: list[tuple[Any, ...]]


def answer_of(connection: "DuckDBPyConnection", text: str, parameters: dict[str, Any]) -> Answer:
    result = connection.execute(text, parameters)
    return Answer([column[0] for column in result.description], result.fetchall())


class Answers:
    """Sound only for the rows and the code that `saved` was made with, which is for the caller to see to."""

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
        # A decimal, a date or a NaN would come back as something else, so such an answer is worked out each time.
        if size <= limits.CACHED_ANSWER_BYTES and _decoded(encoded) == answer:
            self._encoded[key], self._size = encoded, size

    def save(self) -> None:
        if self._size > self._saved_size:
            self._remember(msgspec.msgpack.encode(self._encoded))


def _key(query: str, parameters: dict[str, Any]) -> bytes:
    return msgspec.msgpack.encode([query, parameters])


def _decoded(encoded: bytes) -> Answer:
    return msgspec.msgpack.decode(encoded, type=Answer)
