"""Judges an attribute by its key: whether it may be kept, and whether it may be usage that is not read."""

import functools
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from meshhub.common.span_settings import SpanSettings, pattern_of
from meshhub.formats.otlp.conventions import writers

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


class KeyTraits(NamedTuple):
    is_kept: bool
    is_asked_for: bool  # by `[attributes] keep`
    is_unread: bool


class KeySorter:
    """`read_keys` are those that some writer's table, or `--config`, gives a meaning."""

    def __init__(self, settings: SpanSettings, read_keys: Collection[str]) -> None:
        self._private = re.compile(_PRIVATE, re.S)
        self._content = _any_of(glob for each in writers() for glob in each.content)
        self._not_usage = _any_of(glob for each in writers() for glob in each.not_usage)
        self._keep, self._drop = _any_of(settings.keep), _any_of(settings.drop)
        self._read_keys = read_keys
        self.traits_of = functools.lru_cache(_KEYS_REMEMBERED)(self._traits_of)

    def _traits_of(self, key: str) -> KeyTraits:
        lowered = key.lower()
        is_private = self._private.fullmatch(_WORD_START.sub("_", key).lower()) or self._content.match(lowered)
        is_kept = key.isprintable() and not (is_private or self._drop.match(key))
        is_usage = _USAGE.search(lowered) and not (_NO_USAGE.search(lowered) or self._not_usage.match(lowered))
        is_unread = bool(is_usage) and key not in self._read_keys
        return KeyTraits(is_kept, is_kept and bool(self._keep.match(key)), is_unread)


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern_of(globs)})$", re.S)
