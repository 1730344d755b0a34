"""Compares a tool list or an agent card with an earlier version of itself. What worked then must still work."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from meshhub.model.federation import Reason
from meshhub.model.interfaces import Card, Credentials, Interface, InterfaceProblem, PublishedTool, Skill
from meshhub.schemas import Comparison, compare
from meshhub.schemas.keywords import identity
from meshhub.schemas.nodes import Schema
from meshhub.schemas.outcome import message_of, reason_at, reworded

REMOVED = "interface.removed"
INCOMPATIBLE_INPUT = "interface.incompatible-input"
INCOMPATIBLE_OUTPUT = "interface.incompatible-output"
NARROWED = "interface.narrowed"
LESS_SAFE = "interface.less-safe"
UNCHECKED_SCHEMA = "check.unchecked-schema"

# The prover's messages assume that the receiver changed. For a tool's output it is the sender that changed, and for
# its input there is no sender to name. Each pair below is a phrase of the prover, and its replacement.
_INPUT_WORDS = (("; the sender does not send it", ""), ("; the sender may leave it out", ""))
_OUTPUT_WORDS = (
    ("is now required; the sender does not send it", "is gone"),
    ("is now required; the sender may leave it out", "may now be left out"),
    ("is no longer accepted", "is new, and the earlier schema does not allow it"),
    ("must now ", "may no longer "),
    ("which is not accepted", "which is new"),
    (" is accepted", " was promised"),
)


class InterfaceChanges(NamedTuple):
    """How a new version differs. `problems` also holds the schemas that could not be checked.

    `compatible` names the tools or skills that have no problem. In it, `None` stands for the card as a whole.
    """

    problems: list[InterfaceProblem]
    compatible: list[str | None]
    added: list[str]
    redescribed: list[str]


class _Objection(NamedTuple):
    code: str
    reasons: Sequence[Reason]
    example: Any = msgspec.UNSET


def interface_changes(old: Interface, new: Interface) -> InterfaceChanges:
    """Compares two versions of one interface. If a list is one page of several, what it lacks is not reported."""
    before, after = old.offers, new.offers
    objections: dict[str | None, list[_Objection]] = {}
    if old.card and new.card:
        objections[None] = [_Objection(NARROWED, list(_narrowed_card(old.card, new.card)))]
    elif not before and not old.is_partial:
        objections[None] = []  # A server that had no tools has no callers to break.
    for name, was in before.items():
        now = after.get(name)
        if isinstance(was, PublishedTool) and isinstance(now, PublishedTool):
            objections[name] = [*_of_input(was, now), *_of_output(was, now), _of_hints(was, now)]
        elif isinstance(was, Skill) and isinstance(now, Skill) and old.card and new.card:
            objections[name] = [_Objection(NARROWED, list(_narrowed_skill(was, old.card, now, new.card)))]
        elif not new.is_partial:
            noun = "skill" if old.card else "tool"
            objections[name] = [_Objection(REMOVED, [Reason("", noun, f"the {noun} is gone")])]
    problems = [
        InterfaceProblem(
            code=code,
            application=new.name,
            contract=name,
            message=message_of(reasons),
            reasons=list(reasons),
            example=example,
        )
        for name, own in objections.items()
        for code, reasons, example in own
        if reasons
    ]
    return InterfaceChanges(
        problems,
        compatible=[name for name, own in objections.items() if not any(each.reasons for each in own)],
        added=[] if old.is_partial else [name for name in after if name not in before],
        redescribed=[name for name in after if name in before and after[name].description != before[name].description],
    )


def _of_input(was: PublishedTool, now: PublishedTool) -> Iterator[_Objection]:
    """A removed parameter breaks its callers even if the schema still accepts it, since the tool will ignore it."""
    found = _compared(_with_its_parameters_listed(was.input_schema), _with_its_parameters_listed(now.input_schema))
    reasons = [reworded(each, _INPUT_WORDS) for each in found.reasons]
    refused, kept = {each.path for each in reasons}, Schema(now.input_schema, is_sender=False).top.field_names
    if kept is not None:
        sent = Schema(was.input_schema, is_sender=True).top.field_names or ()
        gone = (name for name in sent if name not in kept and name not in refused)
        reasons += [reason_at("", "properties", "is gone, and would be ignored", name) for name in gone]
    yield _Objection(INCOMPATIBLE_INPUT, reasons, found.example)
    yield _Objection(UNCHECKED_SCHEMA, [replace(each, text=f"input: {each.text}") for each in found.doubts])


def _with_its_parameters_listed(schema: dict[str, Any]) -> dict[str, Any]:
    """A tool with no parameters is often just `{"type": "object"}`, which the prover would take to send any field."""
    is_bare = Schema(schema, is_sender=True).top.keywords.keys() <= {"type", "required"}
    return schema | {"properties": {}} if is_bare else schema


def _of_output(was: PublishedTool, now: PublishedTool) -> Iterator[_Objection]:
    if was.output_schema is None:
        return
    if now.output_schema is None:
        yield _Objection(INCOMPATIBLE_OUTPUT, [Reason("", "outputSchema", "the tool no longer has an outputSchema")])
        return
    found = _compared(now.output_schema, was.output_schema)
    yield _Objection(INCOMPATIBLE_OUTPUT, [reworded(each, _OUTPUT_WORDS) for each in found.reasons], found.example)
    yield _Objection(UNCHECKED_SCHEMA, [replace(each, text=f"output: {each.text}") for each in found.doubts])


def _compared(sender: Any, receiver: Any) -> Comparison:
    """Compares two schemas. An unresolved `$ref` counts as unchecked here, since the change did not break it."""
    if identity(sender) == identity(receiver):
        return Comparison()
    found = compare(sender, receiver)
    lost = [each for each in found.reasons if each.rule == "$ref"]
    return found._replace(reasons=[each for each in found.reasons if each not in lost], doubts=[*lost, *found.doubts])


def _of_hints(was: PublishedTool, now: PublishedTool) -> _Objection:
    """Objects if a tool is no longer marked read-only or non-destructive, as clients run such tools without asking.

    In MCP, a tool that writes is destructive unless it says otherwise.
    """
    before, after = was.hints or {}, now.hints or {}
    only_reads, reasons = after.get("readOnlyHint", False), []
    if before.get("readOnlyHint") and not only_reads:
        reasons.append(Reason("", "readOnlyHint", "the tool no longer has readOnlyHint: true"))
    if before.get("destructiveHint") is False and after.get("destructiveHint", not only_reads):
        reasons.append(Reason("", "destructiveHint", "the tool no longer has destructiveHint: false"))
    return _Objection(LESS_SAFE, reasons)


def _narrowed_card(old: Card, new: Card) -> Iterator[Reason]:
    yield from _dropped_modes("input", old.input_modes, new.input_modes)
    yield from _dropped_modes("output", old.output_modes, new.output_modes)
    dropped = set()
    for each in set(old.transports).difference(new.transports):
        has_binding = any(each.binding == other.binding for other in new.transports)
        has_version = any(each.protocol_version == other.protocol_version for other in new.transports)
        if not has_binding:
            dropped.add(("transport", f"transport {each.binding}"))
        if not has_version:
            dropped.add(("protocolVersion", f"protocol version {each.protocol_version}"))
        if has_binding and has_version:
            dropped.add(("protocolVersion", f"protocol version {each.protocol_version} over {each.binding}"))
    dropped |= {("capabilities", f"capability {name}") for name in old.capabilities if name not in new.capabilities}
    yield from (Reason("", rule, f"{what} is gone") for rule, what in sorted(dropped))
    for uri in new.required_extensions:
        if uri not in old.required_extensions:
            yield Reason("", "capabilities", f"extension {uri} is now required")
    yield from _further_credentials(old.credentials, new.credentials)


def _narrowed_skill(was: Skill, old: Card, now: Skill, new: Card) -> Iterator[Reason]:
    """Yields what one skill lost. What it inherits from the card in both versions is reported for the card."""
    if was.input_modes or now.input_modes:
        yield from _dropped_modes("input", was.input_modes or old.input_modes, now.input_modes or new.input_modes)
    if was.output_modes or now.output_modes:
        yield from _dropped_modes("output", was.output_modes or old.output_modes, now.output_modes or new.output_modes)
    if was.credentials or now.credentials:
        yield from _further_credentials(was.credentials or old.credentials, now.credentials or new.credentials)


def _dropped_modes(direction: str, before: Sequence[str], after: Sequence[str]) -> Iterator[Reason]:
    for mode in before:
        if {mode, f"{mode.partition('/')[0]}/*", "*/*"}.isdisjoint(after):
            yield Reason("", f"{direction}Modes", f"{direction} mode {mode} is gone")


def _further_credentials(before: Credentials, after: Credentials) -> Iterator[Reason]:
    """Each set of credentials that was enough before must still be enough."""
    asked = ", or ".join(" and ".join(way) for way in after)
    for way in before:
        if not any(set(way).issuperset(other) for other in after):
            lack = f"{' and '.join(way)} is no longer enough" if way else "credentials are now required"
            yield Reason("", "security", f"{lack}: it asks for {asked}")
