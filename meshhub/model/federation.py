"""Declared contracts between applications, what is wrong with them, and whom that reaches."""

import msgspec

from meshhub.common.value import Value
from meshhub.model.declared import Export, Import, UsedBy
from meshhub.model.observed import Usage


class DeclaredEdge(Value, frozen=True):
    """One import that names its producer. `problems` holds the sorted, distinct codes found on it."""

    from_: str = msgspec.field(name="from")
    to: str
    kind: str
    contract: str
    target: str
    used_by: list[UsedBy]
    is_dangling: bool
    problems: list[str]
    usage: Usage | None = None


class Affected(Value, frozen=True):
    application: str
    workflow: str
    tool: str


class Problem(Value, frozen=True):
    """`file` is the consumer's snapshot."""

    code: str
    producer: str
    consumer: str
    message: str
    file: str
    blast_radius: list[Affected]
    is_warning: bool


class Pairing(Value, frozen=True):
    """A declared edge with the import that it comes from, the export that answers it, and its own problems.

    It is not `is_checked` where the producer has no snapshot or no contracts, or the contract's kind is unknown.
    """

    edge: DeclaredEdge
    imported: Import
    problems: list[Problem]
    is_checked: bool
    export: Export | None = None


class ContractCheck(Value, frozen=True):
    """A pairing per declared edge, and the applications whose newest snapshot has no readable contracts."""

    pairings: list[Pairing]
    undeclared: list[str]

    @property
    def edges(self) -> list[DeclaredEdge]:
        return [pairing.edge for pairing in self.pairings]

    @property
    def problems(self) -> list[Problem]:
        return [problem for pairing in self.pairings for problem in pairing.problems]


class Reach(Value, frozen=True):
    """A consumer of an application, `via` a `declared` or an `observed` edge."""

    application: str
    workflows: list[str]
    tools: list[str]
    via: str


class UnstableReach(Value, frozen=True):
    """An application, the names of its suites that lost pass^k, and who depends on it."""

    application: str
    suites: list[str]
    consumers: list[Reach]


class Federation(Value, frozen=True):
    problems: list[Problem]
    undeclared: list[str]
    unstable_reach: list[UnstableReach]
