"""Answers the question "is there a value that meets these claims?", and caches each answer.

Values are finite, so a question that comes up again while it is being answered is assumed to have no value there. If it
then turns out to have one, every "no value" that was cached in the meantime is discarded.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.keywords import KINDS, identity
from meshhub.schemas.nodes import Node, Schema
from meshhub.schemas.proof.cases import Cases
from meshhub.schemas.proof.formulas import formula_of
from meshhub.schemas.proof.objects import fields_added_by
from meshhub.schemas.proof.terms import OUT_OF_STEPS, All, Claim, Claims, Found, Mode, Some, Task, run, unknown
from meshhub.schemas.sameness import Sameness
from meshhub.schemas.text.walking import TextSearch
from meshhub.schemas.validator import Validator

_Question = tuple[frozenset[Claim], str | None]


class Search:
    """The search for one pair of schemas. All of its questions share one allowance of steps."""

    def __init__(self, allowance: Allowance, sameness: Sameness) -> None:
        self.allowance, self.sameness = allowance, sameness
        self.texts = TextSearch(allowance.spend)
        self.fields_added_by = cache(fields_added_by)
        self._answers: dict[_Question, Found | None] = {}
        self._open_questions: dict[_Question, bool] = {}  # The open questions, and whether each came up again.
        self._without_value: list[_Question] = []
        self._formulas: dict[tuple[Claim, str], All | Some] = {}
        self._validators: dict[Node, Validator] = {}
        self._own = Schema(True, is_sender=False)
        self._made: dict[Any, Node] = {}

    def find(self, claims: Iterable[Claim], kind: str | None = None) -> Found | None:
        """Returns a value that meets all `claims`, or `None` if it is proved that there is none."""
        settled = len(self._without_value)
        try:
            return run(self.solve(claims, kind))
        except (OutOfSteps, RecursionError):
            self._take_back(settled)
            self._open_questions.clear()
            return unknown(OUT_OF_STEPS)

    def spend(self, steps: float) -> None:
        self.allowance.spend(steps)

    def validator(self, node: Node) -> Validator:
        if node not in self._validators:
            self._validators[node] = Validator(node)
        return self._validators[node]

    def other_than(self, values: Iterable[Any]) -> Claim:
        listed = list(values)
        self.spend(3 + len(listed) / 2)
        return Claim(self._made.setdefault(identity(listed), Node(self._own, {"enum": listed})), Mode.FAILS)

    def matching(self, pattern: str, mode: Mode) -> Claim:
        return Claim(self._made.setdefault(pattern, Node(self._own, {"pattern": pattern})), mode)

    def formula(self, claim: Claim, kind: str) -> All | Some:
        if (claim, kind) not in self._formulas:
            own = claim.node.keywords
            self.spend(
                8
                + sum(
                    len(each) * (0.3 if name == "enum" else 2)
                    for name, each in own.items()
                    if isinstance(each, list | dict)
                )
            )
            self._formulas[claim, kind] = formula_of(claim, kind)
        return self._formulas[claim, kind]

    def solve(self, claims: Iterable[Claim], kind: str | None = None) -> Task[Found | None]:
        self.spend(1)
        asked = tuple(each for each in dict.fromkeys(claims) if not _says_nothing(each))
        question = (frozenset(asked), kind)
        if question in self._answers:
            return self._answers[question]
        if question in self._open_questions:
            self._open_questions[question] = True
            return None
        self.spend(4 + len(asked))
        self._open_questions[question], settled = False, len(self._without_value)
        found = None
        for each in self._kinds_left(asked, kind):
            outcome = yield Cases(self, asked, each).first_value()
            found = outcome if not found or (outcome and not outcome.doubt) else found
            if found and not found.doubt:
                break
        if self._open_questions.pop(question) and found:
            self._take_back(settled)
        self._answers[question] = found
        self._without_value += [] if found else [question]
        return found

    def _kinds_left(self, claims: Claims, only: str | None) -> list[str]:
        holding = [each.node for each in claims if each.mode is not Mode.FAILS]
        failing = [each.node for each in claims if each.mode is Mode.FAILS]
        if any(node.is_anything or any(self.sameness.holds(node, each) for each in holding) for node in failing):
            return []
        return [kind for kind in ([only] if only else KINDS) if all(kind in node.kinds for node in holding)]

    def _take_back(self, settled: int) -> None:
        while len(self._without_value) > settled:
            del self._answers[self._without_value.pop()]


def _says_nothing(claim: Claim) -> bool:
    return claim.node.values == {} if claim.mode is Mode.FAILS else claim.node.is_anything
