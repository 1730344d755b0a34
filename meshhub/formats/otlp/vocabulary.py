"""Turns the writers' tables, and the keys in `--config`, into picks for the scanner and SQL that reads those picks."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from meshhub.formats.otlp.conventions import BY_SPAN_NAME, Only, Writer, writers
from meshhub.scanner.digests import as_signed, digest_of, of_member
from meshhub.scanner.pairs import Pick
from meshhub.scanner.shapes import DIGEST, WORD

# Counts are read as words, so that one which is no number is told of, and does not pass for absent.
_WORDS = (
    "tenant", "thread", "user", "run-id", "stated-workflow", "workflow", "agent", "tool", "model", "answering-model",
    "provider", "response-id", "service-tier", "finish-reason", "succeeded", "answer", "input-tokens",
    "uncached-input-tokens", "output-tokens", "total-tokens", "cache-read-tokens", "cache-write-tokens", "cost",
)  # fmt: skip
_HASHES = ("input-hash", "answer-hash", "arguments-hash")
_OF_RESOURCES = ("tenant", "thread", "user")
_TOOLS_ASKED = 8  # how many of an answer's tool calls are read, where each has an attribute of its own
# OpenInference writes this in place of text that it was told to hide, which would make all prompts look alike.
_REDACTED = "__REDACTED__"
_FIRST_MESSAGES = ("llm.input_messages.0.message.content", "llm.output_messages.0.message.content")


class _Clue(NamedTuple):
    """SQL that gives a value from the scanned column `pick`, or from the span's own fields if that is `None`."""

    pick: str | None
    sql: str


class Vocabulary:
    """The keys under which each figure is looked for. Those in `configured` are tried before those of any writer."""

    def __init__(self, configured: Mapping[str, Sequence[str]]) -> None:
        self._writers = [Writer("--config", "", keys={name: list(keys) for name, keys in configured.items()})]
        self._writers += writers()
        self._pick_names: dict[tuple[object, ...], str] = {}
        self.span_picks: dict[str, Pick] = {}
        self.resource_picks = {name: Pick(WORD, *self._plain_keys(name)) for name in _OF_RESOURCES}
        self._words = {name: list(self._clues_of(name)) for name in _WORDS} | {"role": list(self._role_clues())}
        self._hashes = {name: self._pick(Pick(DIGEST, *self._plain_keys(name))) for name in _HASHES}
        self._asked = [
            self._pick(Pick(WORD, *(key.format(number=number) for key in self._plain_keys("asked-tool"))))
            for number in range(_TOOLS_ASKED)
        ]
        self._redacted = [
            f"{self._pick(Pick(DIGEST, key))} = {as_signed(of_member(key, digest_of(_REDACTED)))}"
            for key in _FIRST_MESSAGES
        ]
        self.read_keys = {key for name in _WORDS for key in self._plain_keys(name)}

    def columns_sql(self, filled: Collection[str]) -> str:
        """A column for each figure. Only the picks that are `filled` in a block are named, so it plans quickly."""
        columns = {}
        for name, clues in self._words.items():
            found = [clue.sql for clue in clues if clue.pick is None or clue.pick in filled]
            columns[name] = f"coalesce({', '.join([*found, 'null::varchar'])})"
        kinds = [f"when {_condition(each.only)} then '{each.usage}'" for each in self._writers if each.usage]
        columns |= self._hashes | {
            "usage-kind": f"case {' '.join(kinds)} end",
            "is-redacted": " or ".join(self._redacted),
            "asked-tools": f"if({self._asked[0]} is null, null, [{', '.join(self._asked)}])",
        }
        return ", ".join(f'{sql} as "{name.replace("-", "_")}"' for name, sql in columns.items())

    def _pick(self, pick: Pick) -> str:
        name = self._pick_names.setdefault((pick.kind, *pick.keys), f"pick_{len(self._pick_names)}")
        self.span_picks[name] = pick
        return name

    def _plain_keys(self, figure: str) -> list[str]:
        """The keys that hold the figure itself, on a span of any name and scope."""
        return [key for each in self._writers if not each.only for key in each.keys.get(figure, ()) if "#" not in key]

    def _clues_of(self, figure: str) -> Iterator[_Clue]:
        """The plain keys are one pick, since each column costs time. Any other key is a pick of its own."""
        configured, *shipped = self._writers
        if any("#" in key for key in configured.keys.get(figure, ())):
            yield from map(self._clue, configured.keys[figure])
        if plain := self._plain_keys(figure):
            yield _Clue(pick := self._pick(Pick(WORD, *plain)), pick)
        for writer in shipped:
            for key in writer.keys.get(figure, ()):
                if writer.only or "#" in key:
                    pick_name, sql = self._clue(key)
                    yield _Clue(pick_name, f"case when {_condition(writer.only)} then {sql} end")

    def _clue(self, key: str) -> _Clue:
        """`key#a.b` is a field of the JSON text under `key`, `key#` that text's value, and `key#*` its fields' sum."""
        name, has_path, path = key.partition("#")
        pick = self._pick(Pick(WORD, name))
        if path == "*":
            return _Clue(pick, f"sum_in({pick})")
        if path:
            return _Clue(pick, f"field_in({pick}, '/{path.replace('.', '/')}')")
        return _Clue(pick, f"""trim({pick}, '"')""" if has_path else pick)

    def _role_clues(self) -> Iterator[_Clue]:
        """The first key that gives a role decides, but `other` gives way to any role that means something."""
        for is_other in (False, True):
            for key, roles in (each for writer in self._writers for each in writer.roles.items()):
                of_values = {
                    value.lower(): role
                    for role, values in roles.items()
                    for value in values
                    if (role == "other") == is_other
                }
                pick, sql = _Clue(None, "name") if key == BY_SPAN_NAME else self._clue(key)
                if of_values:
                    word = sql if key == BY_SPAN_NAME else f"lower({sql})"
                    yield _Clue(pick, f"{list(of_values.values())}[list_position({list(of_values)}, {word})]")


def _condition(only: Only | None) -> str:
    globs = {column: getattr(only, field, None) for column, field in _COLUMNS_OF_ONLY.items()}
    tests = [_matches(column, glob) for column, glob in globs.items() if glob]
    return " and ".join(tests) or "true"


_COLUMNS_OF_ONLY = {"name": "span", "scope": "scope", "scope_version": "scope_version"}


def _matches(column: str, glob: str) -> str:
    """DuckDB turns a simple regular expression into a plain comparison, which it does not for `like` with `escape`."""
    return f"regexp_matches({column}, '^{'.*'.join(map(re.escape, glob.split('*')))}$', 's')"
