"""Declared contracts between applications, their problems, and the workflows that those problems affect."""

from typing import Any

import msgspec

from meshhub.common.value import Value
from meshhub.model.declared import Export, Import, UsedBy
from meshhub.model.observed import Usage


class DeclaredEdge(Value, frozen=True):
    """One import that names its producer. `problems` holds the sorted, distinct codes of what is wrong with it.

    If `has_unchecked_schema` is set, the contract may be broken even though it has no problems.
    """

    from_: str = msgspec.field(name="from")
    to: str
    kind: str
    contract: str
    target: str
    used_by: list[UsedBy]
    is_dangling: bool
    problems: list[str]
    usage: Usage | None = None
    has_unchecked_schema: bool | None = None


class Affected(Value, frozen=True):
    """A workflow's tool that uses a broken contract."""

    application: str
    workflow: str
    tool: str


class Reason(Value, frozen=True):
    """One reason why a payload is rejected or unchecked.

    `path` is a field such as `lines[].amount`, or empty for the whole payload. `rule` is the schema's keyword.
    """

    path: str
    rule: str
    text: str


class Problem(Value, frozen=True):
    """A broken contract. `file` is the consumer's snapshot.

    `example` is a value that the sender allows and the receiver refuses. It may be JSON's null, so its absence is
    `msgspec.UNSET`.
    """

    code: str
    producer: str
    consumer: str
    message: str
    file: str
    blast_radius: list[Affected]
    is_warning: bool
    reasons: list[Reason] = msgspec.field(default_factory=list)
    example: Any = msgspec.UNSET

    @property
    def example_text(self) -> str | None:
        """The example as compact JSON, if there is one."""
        return None if self.example is msgspec.UNSET else msgspec.json.encode(self.example).decode()


class UncheckedSchema(Value, frozen=True):
    """A payload that is neither proved compatible nor shown to break. Its reasons name each place and keyword."""

    producer: str
    consumer: str
    message: str
    file: str
    blast_radius: list[Affected]
    reasons: list[Reason]


class Grounds(Value, frozen=True):
    """The schemas behind a problem. `payload` is `input`, `output <finish>`, or empty for a missing export.

    `schemas` are the sender's and the receiver's, if both are known. `first_message` is the message that the first
    release gave, which an acceptance may still quote.
    """

    payload: str = ""
    schemas: tuple[Any, Any] | None = None
    first_message: str | None = None


class Pairing(Value, frozen=True):
    """A declared edge with its import, the export that answers it, and its problems.

    `is_checked` is false if the producer has no snapshot or no contracts, if the contract's kind is unknown, or if
    there is an `unchecked` payload and no problem. A contract is compatible only if it is checked and has no problems.
    """

    edge: DeclaredEdge
    imported: Import
    problems: list[Problem]
    is_checked: bool
    export: Export | None = None
    unchecked: list[UncheckedSchema] = msgspec.field(default_factory=list)
    grounds: list[Grounds] = msgspec.field(default_factory=list)  # one for each problem


class ContractCheck(Value, frozen=True):
    """The pairing of each declared edge.

    `undeclared` applications have no readable contracts in their newest snapshot.
    """

    pairings: list[Pairing]
    undeclared: list[str]

    @property
    def edges(self) -> list[DeclaredEdge]:
        return [pairing.edge for pairing in self.pairings]

    @property
    def problems(self) -> list[Problem]:
        return [problem for pairing in self.pairings for problem in pairing.problems]

    @property
    def unchecked(self) -> list[UncheckedSchema]:
        return [each for pairing in self.pairings for each in pairing.unchecked]


class Reach(Value, frozen=True):
    """An application that depends on another. `via` says whether the edge is `declared` or `observed`."""

    application: str
    workflows: list[str]
    tools: list[str]
    via: str


class UnstableReach(Value, frozen=True):
    """An application with eval `suites` in which some case did not pass every time, and those that depend on it."""

    application: str
    suites: list[str]
    consumers: list[Reach]


class Federation(Value, frozen=True):
    problems: list[Problem]
    undeclared: list[str]
    unstable_reach: list[UnstableReach]
    unchecked: list[UncheckedSchema]
