"""What changed in the tool lists and agent cards that both hubs have, each at its highest version."""

from collections.abc import Iterator

from msgspec.structs import asdict

from meshhub.common.text import counted
from meshhub.common.value import Value
from meshhub.contracts.interface_changes import UNCHECKED_SCHEMA, interface_changes
from meshhub.contracts.versions import interfaces_by_kind
from meshhub.dataset import Dataset
from meshhub.model.interfaces import KIND_WORDS, Caller, InterfaceKind, InterfaceProblem, InterfaceUsage
from meshhub.report.interfaces import interface_usage_words, received_calls, unused_words, usage_of
from meshhub.report.text.layout import Table


class UsedInterfaceProblem(InterfaceProblem, frozen=True, kw_only=True):
    """With the fields of an `InterfaceUsage`."""

    callers: list[Caller]
    untraced_calls: int | None = None
    possible_callers: list[Caller] | None = None
    unused_for_ms: int | None = None


class OfferName(Value, frozen=True):
    """`contract` is a tool or a skill."""

    application: str
    kind: InterfaceKind
    contract: str


class NewDescription(OfferName, frozen=True):
    """A description is a prompt, so a new one can change what a caller's model does."""

    old: str | None = None
    new: str | None = None


class InterfaceVersions(Value, frozen=True):
    application: str
    kind: InterfaceKind
    old: str | None = None
    new: str | None = None


class InterfaceDifference(Value, frozen=True):
    """`compared` lists the pairs of versions, and `findings` what the gate would say of each new one."""

    compared: list[InterfaceVersions]
    findings: list[UsedInterfaceProblem]
    added: list[OfferName]
    description_changed: list[NewDescription]


def interface_difference(old: Dataset, new: Dataset) -> InterfaceDifference:
    """The callers are those of the new hub, or of the old one where only that has calls to the application."""
    before, after = interfaces_by_kind(old.interfaces), interfaces_by_kind(new.interfaces)
    found = InterfaceDifference([], [], [], [])
    for name, kind in sorted(before.keys() & after.keys()):
        was, now = before[name, kind][0], after[name, kind][0]
        changes, calls = interface_changes(was, now), received_calls(new)
        calls = calls if calls.has_any(name) else received_calls(old)
        found.compared.append(InterfaceVersions(name, kind, was.version, now.version))
        found.findings.extend(
            UsedInterfaceProblem(**asdict(each), **asdict(calls.usage(was, each.contract))) for each in changes.problems
        )
        found.added.extend(OfferName(name, kind, each) for each in changes.added)
        earlier, later = was.offers, now.offers
        found.description_changed.extend(
            NewDescription(name, kind, each, earlier[each].description, later[each].description)
            for each in changes.redescribed
        )
    return found


def interface_headline(found: InterfaceDifference) -> list[str]:
    """Its parts of the headline of `diff`."""
    unchecked = sum(each.code == UNCHECKED_SCHEMA for each in found.findings)
    counts = (
        (len(found.findings) - unchecked, "break of an interface", "breaks of interfaces"),
        (unchecked, "schema not checked", "schemas not checked"),
        (len(list(_other_rows(found))), "other change to an interface", "other changes to interfaces"),
    )
    return [counted(number, noun, plural) for number, noun, plural in counts if number]


def interface_tables(found: InterfaceDifference) -> list[Table]:
    rows = [
        (
            " › ".join(filter(None, (each.application, each.contract))),
            each.code,
            each.message + (f" (example: {each.example_text})" if each.example_text else ""),
            _callers_cell(usage_of(each)),
        )
        for each in sorted(found.findings, key=lambda each: -sum(caller.calls for caller in each.callers))
    ]
    return [
        Table("What the new interfaces break", ("where", "code", "finding", "callers"), rows),
        Table("Other changes to interfaces", ("change", "of", "name"), list(_other_rows(found))),
    ]


def _callers_cell(usage: InterfaceUsage) -> str:
    if usage.unused_for_ms is not None:
        return unused_words(usage.unused_for_ms)
    return (
        interface_usage_words(usage) if usage.callers or usage.untraced_calls or usage.possible_callers else "none seen"
    )


def _other_rows(found: InterfaceDifference) -> Iterator[tuple[str, str, str]]:
    for pair in found.compared:
        if pair.old != pair.new:
            versions = f"{pair.old or 'no version'} → {pair.new or 'no version'}"
            yield "changed", KIND_WORDS[pair.kind], f"{pair.application}: {versions}"
    for each in found.added:
        yield "added", "skill" if each.kind == "a2a.card" else "tool", f"{each.application} › {each.contract}"
    for each in found.description_changed:
        yield "changed", "description", f"{each.application} › {each.contract}"
