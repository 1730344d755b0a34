"""Validates one value with the jsonschema-rs library. Nothing is fetched, and no pattern or `$ref` can hang it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jsonschema_rs

from meshhub.common import limits
from meshhub.schemas.keywords import ONE_SCHEMA, REFERENCES, SCHEMA_LISTS, SCHEMA_MAPS, identity, kind_of
from meshhub.schemas.nodes import Node
from meshhub.schemas.text import automata, walking
from meshhub.schemas.text.formats import FORMATS, STANDARD

_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=limits.PATTERN_BACKTRACKS)
_ASK = "x-ask"  # Our own keyword. Its value is the index of a Python function that checks the instance.
_UNDECIDED_STEPS = 1000  # The steps charged for an undecided pattern, which may have backtracked to its limit.
_LISTS_VALUES = {"const", "enum"}


class Answer(NamedTuple):
    """`is_valid` is `None` if the value could not be judged. `doubt` names a keyword that was not understood."""

    is_valid: bool | None
    doubt: str | None = None


@lru_cache(maxsize=256)
def _for_strings(keyword: str, value: str) -> Any:
    try:
        return jsonschema_rs.Draft202012Validator({keyword: value}, validate_formats=True, pattern_options=_PATTERNS)
    except ValueError:
        return None


def fits_pattern(pattern: str, text: str) -> bool | None:
    """Whether `text` matches `pattern`, or `None` if that cannot be decided."""
    if validator := _for_strings("pattern", pattern):
        error = next(validator.iter_errors(text), None)
        if error is None or isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Pattern):
            return error is None
    state = automata.automaton(pattern)
    try:
        return None if state is None else walking.matches(state, text)
    except automata.TooLarge:
        return None


def fits_format(name: str, text: str) -> bool | None:
    """Whether `text` has the format `name`, or `None` if that cannot be decided."""
    if name in STANDARD:
        return bool(_for_strings("format", name).is_valid(text))
    if name not in FORMATS:
        return None
    return fits_pattern(FORMATS[name].inner, text) or (None if fits_pattern(FORMATS[name].outer, text) else False)


class Validator:
    def __init__(self, top: Node) -> None:
        self._top = top
        self._checks: list[Callable[[Any], bool]] = [self._may_follow]
        self._doubt: str | None = None
        self._is_blind = False
        self._compiled: Any = None
        self._size: float = 0
        self._followed = 0  # The number of `$ref`s followed for the last answer.
        self.work: float = 0  # The steps that the last answer cost.

    def answer(self, value: Any) -> Answer:
        top, self.work = self._top, 0
        if top.values is not None and not top.others and top.keywords.keys() <= _LISTS_VALUES | {"type"}:
            is_listed = identity(value) in top.values
            if not is_listed or "integer" not in top.keywords.get("type", ()):
                return Answer(is_listed and top.may_be(kind_of(value)))
        self._doubt, self._is_blind, self._followed = None, False, 0
        try:
            if not self._compiled:
                self._compiled, self._size = self._compile(), self.work
                self.work += 30
            self.work += self._size / 100
            is_valid = self._compiled.is_valid(value)
        except ValueError:  # The library cannot read a `patternProperties`, or the value is nested too deeply.
            return Answer(None, "patternProperties" if self._compiled is None else "depth")
        return Answer(None if self._is_blind else is_valid, self._doubt)

    def _compile(self) -> Any:
        checks = self._checks

        class Ask:
            def __init__(self, parent_schema: Any, value: int, schema_path: Any) -> None:
                self.check = checks[value]

            def validate(self, instance: Any) -> None:
                if not self.check(instance):
                    raise ValueError

        numbers, pending = {self._top: 0}, [self._top]

        def reference(node: Node) -> dict[str, str]:
            if node not in numbers:
                numbers[node] = len(numbers)
                pending.append(node)
            return {"$ref": f"#/$defs/{numbers[node]}"}

        definitions = {str(numbers[node]): self._written(node, reference) for node in pending}
        return jsonschema_rs.Draft202012Validator(
            {"$ref": "#/$defs/0", "$defs": definitions}, keywords={_ASK: Ask}, pattern_options=_PATTERNS, offline=True
        )

    def _written(self, node: Node, reference: Callable[[Node], Any]) -> dict[str, Any]:
        """Writes the node as draft 2020-12, with a callback for each `$ref`, pattern, format and unknown keyword.

        The library alone could loop on those, or silently pass what it cannot check.
        """
        written = dict(node.keywords)
        self.work += 4 + len(written.get("enum", ())) / 10
        for name in node.keywords:
            if name in ONE_SCHEMA:
                written[name] = self._written(node.one(name), reference)
            elif name in SCHEMA_LISTS:
                written[name] = [self._written(each, reference) for each in node.listed(name)]
            elif name in SCHEMA_MAPS:
                written[name] = {key: self._written(each, reference) for key, each in node.named(name).items()}
            elif name in ("type", "required"):
                written[name] = list(dict.fromkeys(written[name]))
        beside: list[Any] = [self._not_understood(name) for name in node.others]
        if written.pop("$ref", None) is not None:
            beside.append({"if": {_ASK: 0}, "then": reference(node.one("$ref")), "else": False})
        for name, fits in (("pattern", fits_pattern), ("format", fits_format)):
            if name in written:
                beside.append(self._of_strings(name, written.pop(name), fits))
        return written | {"allOf": [*beside, *written.get("allOf", ())]} if beside else written

    def _asking(self, check: Callable[[Any], bool]) -> dict[str, int]:
        self._checks.append(check)
        return {_ASK: len(self._checks) - 1}

    def _doubting(self, keyword: str, *, is_blind: bool) -> bool:
        self._doubt = self._doubt or keyword
        self._is_blind |= is_blind
        return True

    def _not_understood(self, keyword: str) -> dict[str, int]:
        return self._asking(lambda _: self._doubting(keyword, is_blind=keyword in REFERENCES))

    def _of_strings(self, keyword: str, demand: str, fits: Callable[[str, str], bool | None]) -> dict[str, int]:
        def check(value: Any) -> bool:
            verdict = fits(demand, value) if isinstance(value, str) else True
            self.work += 1 if verdict is not None else _UNDECIDED_STEPS
            return self._doubting(keyword, is_blind=keyword == "pattern") if verdict is None else verdict

        return self._asking(check)

    def _may_follow(self, _: Any) -> bool:
        self._followed += 1
        self.work += 0.3
        return self._followed <= limits.VALIDATED_REFERENCES or not self._doubting("$ref", is_blind=True)
