"""Prints the gate's findings for a terminal, as Markdown, as GitHub annotations or as JUnit XML."""

import re
from collections.abc import Callable, Iterable, Iterator
from xml.etree import ElementTree

import msgspec

from meshhub.common.text import printable
from meshhub.contracts.usage import usage_words
from meshhub.gate.findings import STATUSES, Finding, Gate, Status
from meshhub.gate.measures import MEASURES
from meshhub.model.inputs import Described
from meshhub.report.interfaces import interface_usage_words, usage_of
from meshhub.report.text.explanations import where_words, who_words
from meshhub.report.text.layout import Report, Table, markdown_lines
from meshhub.report.text.wording import blast_radius_words, inputs_words
from meshhub.schemas.outcome import message_of

_NOTHING = "check.nothing-to-check"
_WORDS: dict[Status, str] = {
    "failed": "failed",
    "unchecked": "not checked",
    "existing": "there before the candidate",
    "accepted": "accepted",
    "fixed": "fixed by the candidate",
    "passed": "passed",
}


def _headline(gate: Gate) -> str:
    if gate.outcome == "nothing-to-check":
        return f"FAIL: nothing to check: {_why_nothing_was_checked(gate)}"
    counts = ", ".join(f"{number} {_WORDS[status]}" for status, number in gate.counts.items() if number)
    is_decisive = gate.counts["unchecked"] and (gate.is_strict or gate.passed)
    why = f" (--strict {'fails' if gate.is_strict else 'would fail'} what was not checked)" if is_decisive else ""
    return f"{'PASS' if gate.passed else 'FAIL'}: {counts}{why}"


def _why_nothing_was_checked(gate: Gate) -> str:
    """Names only the kinds of check that these inputs and options could have had."""
    lacks = []
    if gate.inputs.describe:
        lacks.append("no contract has both of its snapshots here")
    if gate.candidates:
        lacks.append("no candidate has anything deployed to be compared with")
    lacks.append("no limit or canary could be tested")
    has_limits = any(each.limit is not None for each in gate.findings)
    advice = "" if has_limits or not gate.inputs.records else "; set a limit, such as --max-failure-rate 5%"
    return ", and ".join(lacks) + advice


def _title(described: Described) -> str:
    return f"{described.name} {described.version}".rstrip()


def _notes(gate: Gate) -> Iterator[str]:
    for each in gate.candidates or ():
        yield f"candidate: {_title(each)} ({each.file})"
    for each in gate.deployed or ():
        yield f"deployed: {_title(each)} ({each.file})"
    clock = f"; the time is taken as {gate.now}" if gate.now else ""
    yield f"read {inputs_words(gate.inputs)}{clock}"


def _details(finding: Finding) -> dict[str, str]:
    details = {}
    if finding.new_reasons:
        details["new"] = message_of(finding.new_reasons)
    if finding.example is not msgspec.UNSET:
        details["example"] = msgspec.json.encode(finding.example).decode()
    if finding.versions:
        details["with"] = ", ".join(map(_title, finding.versions))
    if finding.blast_radius is not None:
        details |= {"blast radius": blast_radius_words(finding.blast_radius), "usage": usage_words(finding.usage)}
    if finding.explanation and finding.status == "failed":
        found = finding.explanation
        said = {"arises": where_words(found), "who": who_words(found.figure, found.who, found.after)}
        details |= {label: words for label, words in said.items() if words}
    if finding.callers is not None:
        details["callers"] = interface_usage_words(usage_of(finding))
    if finding.reason and finding.ceiling is not None:
        most = MEASURES[finding.code.removeprefix("check.")].show(finding.ceiling)
        label = "accepted" if finding.status == "accepted" else "accepted only"
        details[label] = f"{finding.reason} (up to {most}, until {finding.expires_at})"
    elif finding.reason and finding.status == "accepted":
        details["accepted"] = finding.reason + (f" (until {finding.expires_at})" if finding.expires_at else "")
    elif finding.reason:
        details["no longer accepted"] = f"{finding.reason} (expired {finding.expires_at})"
    return details


def _explanation(finding: Finding) -> list[str]:
    """The lines that explain a finding. Each starts with a label, so a user's text cannot be a CI runner's command."""
    parts = {"finding": finding.message, **_details(finding)} | ({"file": finding.file} if finding.file else {})
    return [printable(f"{label}: {words}") for label, words in parts.items()]


def _text(gate: Gate) -> Iterator[str]:
    for finding in gate.findings:
        if finding.status != "passed":
            yield f"{finding.status.upper()} [{finding.code}] {finding.subject}"
            yield from ("  " + line for line in _explanation(finding))
    yield from (*_notes(gate), _headline(gate))


def _markdown(gate: Gate) -> list[str]:
    def table(status: Status) -> Table:
        own = [each for each in gate.findings if each.status == status]
        details = [_details(each) for each in own]
        labels = list(dict.fromkeys(label for each in details for label in each))
        rows = [
            (each.subject, each.code, each.message, *(more.get(label, "") for label in labels))
            for each, more in zip(own, details, strict=True)
        ]
        return Table(_WORDS[status].capitalize(), ("where", "code", "finding", *labels), rows)

    return markdown_lines(Report(f"meshhub check · {_headline(gate)}", list(_notes(gate)), list(map(table, STATUSES))))


def _github(gate: Gate) -> Iterator[str]:
    # The outcome goes first, since GitHub keeps only a step's first annotations of each level.
    yield _annotation("notice" if gate.passed else "error", [_headline(gate), *_notes(gate)], title="meshhub check")
    for finding in gate.findings:
        if finding.status != "passed":
            is_settled = finding.status in ("accepted", "fixed")
            level = "error" if gate.is_failure(finding) else "notice" if is_settled else "warning"
            lines = [f"{_WORDS[finding.status]}: {finding.subject}", *_explanation(finding)]
            yield _annotation(level, lines, file=finding.file, title=finding.code)


def _annotation(level: str, lines: Iterable[str], **properties: str | None) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(special, lambda found: f"%{ord(found[0]):02X}", printable(text))

    listed = ",".join(f"{key}={escaped(value, '[%:,]')}" for key, value in properties.items() if value)
    return f"::{level} {listed}::" + "%0A".join(escaped(line, "%") for line in lines)


def _junit(gate: Gate) -> list[str]:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="meshhub check")

    def add(code: str, name: str, outcome: str | None, message: str, lines: Iterable[str]) -> None:
        case = ElementTree.SubElement(suite, "testcase", classname=code, name=printable(name))
        attributes = {"message": printable(message)} if outcome else {}
        ElementTree.SubElement(case, outcome or "system-out", attributes).text = "\n".join(lines)

    if gate.outcome == "nothing-to-check":
        add(_NOTHING, "the gate", "failure", _headline(gate), ())
    names: dict[tuple[str, str], int] = {}
    for each in gate.findings:
        # Test reporters merge cases of one name, so that a pass could hide a failure.
        number = names[each.code, each.subject] = names.get((each.code, each.subject), 0) + 1
        name = each.subject + (f" ({number})" if number > 1 else "")
        outcome = "failure" if gate.is_failure(each) else None if each.status in ("passed", "fixed") else "skipped"
        add(each.code, name, outcome, f"{_WORDS[each.status]}: {each.message}", _explanation(each))
    for total, path in (
        ("tests", "testcase"),
        ("failures", "*/failure"),
        ("errors", "*/error"),
        ("skipped", "*/skipped"),
    ):
        suite.set(total, str(len(suite.findall(path))))
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, (*_notes(gate), _headline(gate))))
    ElementTree.indent(suites)
    # XML cannot hold these two characters. All others are written as ASCII, which gives the same bytes in every locale.
    text = re.sub("[\ufffe\uffff]", "\ufffd", ElementTree.tostring(suites, encoding="unicode"))
    return ['<?xml version="1.0" encoding="UTF-8"?>', *text.encode("ascii", "xmlcharrefreplace").decode().split("\n")]


FORMATS: dict[str, Callable[[Gate], Iterable[str]]] = {
    "text": _text,
    "markdown": _markdown,
    "github": _github,
    "junit": _junit,
}
