"""Sorts a block's short attributes by their keys: which may be kept, and which may be usage that is not read."""

import fnmatch
import functools
import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from meshhub.common.span_settings import SpanSettings
from meshhub.formats.otlp.conventions import writers

if TYPE_CHECKING:
    import pyarrow as pa

# A key holds content or a secret if it ends in one of these words, or has one of the next as a part before a dot.
_LAST_WORDS = (
    "prompt", "input", "output", "message", "msg", "content", "completion", "question", "answer", "text", "body",
    "request", "response", "result", "payload", "argument", "arg", "parameter", "param", "variable", "instruction",
    "description", "preview", "query", "statement", "url", "uri", "target", "path", "header", "command",
    "command_line", "stacktrace", "authorization", "cookie", "password", "passwd", "secret", "credential", "token",
    "api_?key", "access_?key", "private_?key", "connection_string",
)  # fmt: skip
_PARTS = ("message", "header", "cookie", "argument", "arg", "parameter", "param", "body", "input", "output", "url")
_PRIVATE = rf".*(?:^|[._ -])(?:(?:{'|'.join(_LAST_WORDS)})s?(?<!tokens)|(?:{'|'.join(_PARTS)})s?\..*)"
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_USAGE = re.compile(r"tokens|token_?count")
_NO_USAGE = re.compile(r"max|limit|budget|aggregate|remaining|per[._]?sec")
_KEYS_REMEMBERED = 10_000


class KeySorter:
    """`read_keys` are those that some writer's table, or `--config`, gives a meaning."""

    def __init__(self, settings: SpanSettings, read_keys: Collection[str]) -> None:
        self._private = re.compile(_PRIVATE, re.S)
        self._content = _any_of(glob for each in writers() for glob in each.content)
        self._not_usage = _any_of(glob for each in writers() for glob in each.not_usage)
        self._keep, self._drop = _any_of(settings.keep), _any_of(settings.drop)
        self._read_keys = read_keys
        self._traits = functools.lru_cache(_KEYS_REMEMBERED)(self._traits_of)

    def sorted_pairs(self, pairs: "pa.Table") -> "dict[str, pa.Table]":
        """The scanned pairs that are `kept`, those of them that were `asked` for, and those that are `unread`."""
        import pyarrow as pa

        keys = pairs["key"].combine_chunks()
        keys = keys if isinstance(keys, pa.DictionaryArray) else keys.dictionary_encode()
        traits = [self._traits(key) for key in keys.dictionary.to_pylist()]
        flags = {name: bytes(each[place] for each in traits) for place, name in enumerate(("kept", "asked", "unread"))}
        return {
            name: pairs.filter(_flags(by_key).take(keys.indices)) if any(by_key) else pairs[:0]
            for name, by_key in flags.items()
        }

    def _traits_of(self, key: str) -> tuple[bool, bool, bool]:
        lowered = key.lower()
        is_private = self._private.fullmatch(_WORD_START.sub("_", key).lower()) or self._content.match(lowered)
        is_kept = not (is_private or self._drop.match(key))
        is_usage = _USAGE.search(lowered) and not (_NO_USAGE.search(lowered) or self._not_usage.match(lowered))
        return is_kept, is_kept and bool(self._keep.match(key)), bool(is_usage) and key not in self._read_keys


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")


def _flags(one_byte_each: bytes) -> "pa.Array":
    """From a buffer, since an array from a list would import pandas where there is one."""
    import pyarrow as pa

    return pa.Array.from_buffers(pa.uint8(), len(one_byte_each), [None, pa.py_buffer(one_byte_each)]).cast(pa.bool_())
