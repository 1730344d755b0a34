"""Root causes and refused calls in words."""

from collections.abc import Sequence

from msgspec.structs import replace

from meshhub.common.text import counted
from meshhub.dataset import Dataset
from meshhub.model.causes import Cause, CauseEvidence, Refusals, TreeCause
from meshhub.report.text.explanations import cause_who_words, error_words, hit_words
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import inputs_words, listed, moment_words

CSV_HEADER = (
    "application", "code", "workflow", "component", "requests", "executions", "first_at", "last_at",
    "entry_applications", "examples", "dependency",
)  # fmt: skip
_LONGEST_MESSAGE = 200


def cause_words(cause: Cause | TreeCause) -> str:
    """Such as `model.unavailable in quote-agent`, or `http.503 from payments in refund`."""
    place = cause.component or cause.workflow
    error = error_words(cause.code) + (f" from {cause.dependency}" if cause.dependency else "")
    return f"{error} in {place}" if place else error


def causes_detail(causes: Sequence[Cause]) -> str:
    """Of causes that differ only in their step. Such as `timeout in 4 steps failed 60 requests`."""
    first, requests = causes[0], sum(each.requests for each in causes)
    places = f"{len(causes)} {'steps' if all(each.component for each in causes) else 'places'}"
    words = cause_words(replace(first, component=places) if causes[1:] else first)
    if not requests:
        return f"{words} failed {counted(sum(each.executions for each in causes), 'execution')}, all handled"
    entries = sorted({name for each in causes for name in each.entry_applications})
    failed = f"{words} failed {counted(requests, 'request', grouped=True)}"
    return failed if entries == [first.application] else f"{failed}, which came in at {listed(entries)}"


def cause_sentence(cause: Cause) -> str:
    return f"{cause.application}: {causes_detail([cause])}"


def refusal_detail(evidence: Refusals) -> str:
    """What follows the producer's name."""
    requests = f"{counted(evidence.requests, 'request', grouped=True)} failed" if evidence.requests else "all handled"
    return (
        f"{evidence.producer_version}, since {moment_words(evidence.since)}:"
        f" refuses {evidence.consumer}'s calls ({', '.join(evidence.codes)}),"
        f" {evidence.refused:,} of {evidence.calls_since:,}; {requests}"
    )


def refusal_sentence(evidence: Refusals) -> str:
    return f"{evidence.producer} {refusal_detail(evidence)}"


def csv_row(cause: Cause) -> list[object]:
    values = (getattr(cause, name) for name in CSV_HEADER)
    return [" ".join(each) if isinstance(each, list) else each for each in values]


def failures_report(dataset: Dataset, most: int | None, *, with_messages: bool) -> Report:
    """`most` limits the causes. Messages and users may be personal data, so they stay out of what gets posted."""
    causes = dataset.cause_evidence
    notes = [f"Read {inputs_words(dataset.inputs)}."]
    if not causes and not dataset.refusals:
        return Report(
            "No execution failed" if dataset.records else "No executions, so failures are not known", notes, []
        )
    requests, executions = (sum(getattr(each.cause, key) for each in causes) for key in ("requests", "executions"))
    headline = (
        f"{counted(len(causes), 'root cause')} of {counted(requests, 'failed request', grouped=True)}"
        f" and {counted(executions, 'failed execution', grouped=True)}"
    )
    notes.append("Times are UTC. To see a request, give `meshhub tree` the first characters of its example.")
    shown = causes[:most]
    if len(shown) < len(causes):
        notes.append(f"These are the first {len(shown)}; --limit all lists every cause.")
    handled = [each for each in shown if not each.cause.requests]
    return Report(
        headline,
        notes,
        [
            _cause_table("Causes of failed requests", [each for each in shown if each.cause.requests], with_messages),
            _cause_table("Always handled: the caller carried on, and no request failed", handled, with_messages),
            _refusal_table(dataset.refusals),
        ],
    )


def _cause_table(title: str, causes: Sequence[CauseEvidence], with_messages: bool) -> Table:
    header = ("requests", "executions", "application", "cause", "came in at", "hit", "first", "last", "example")
    rows = []
    for each in causes:
        cause, message = each.cause, next((it.message for it in each.examples if it.message), "-")
        refused = f", refusing {listed(each.callers)}" if each.is_refusal else ""
        rows.append(
            (
                f"{cause.requests:,}",
                f"{cause.executions:,}",
                cause.application,
                cause_words(cause) + refused,
                listed(cause.entry_applications) or "-",
                hit_words(cause) or "-",
                moment_words(cause.first_at),
                moment_words(cause.last_at),
                cause.examples[0] if cause.examples else "-",
                *([_shortened(message)] if with_messages else []),
            )
        )
    notes = [list(filter(None, [cause_who_words(each.cause, is_public=not with_messages)])) for each in causes]
    return Table(title, (*header, "message") if with_messages else header, rows, (0, 1), notes)


def _refusal_table(contracts: Sequence[Refusals]) -> Table:
    rows = [
        (
            f"{each.consumer} › {each.contract} → {each.producer} {each.producer_version}",
            moment_words(each.since),
            f"{each.refused:,} of {each.calls_since:,}",
            ", ".join(each.codes),
            f"{each.requests:,}",
            f"{each.other_failures:,}",
            each.examples[0],
        )
        for each in contracts
    ]
    header = ("contract", "since", "refused", "with", "failed requests", "other failed calls", "example")
    return Table("Broken contracts with refused calls", header, rows, right=(2, 4, 5))


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"
