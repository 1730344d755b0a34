"""The report of `meshhub impact`: who could be affected, and which requests really passed through."""

from meshhub.common.text import counted, format_percent
from meshhub.impact.reach import EntryRequests, Impact, Reached
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import inputs_words

_PATH_ENDS = 3  # names shown at each end of a long path


def impact_report(impact: Impact) -> Report:
    direct = sum(each.hops == 1 for each in impact.reached)
    reach = f"reaches {counted(len(impact.reached), 'application')}, {direct} of them directly"
    requests = sum(each.requests for each in impact.entry_requests)
    notes = [
        f"{counted(requests, 'request')} passed through it"
        if impact.inputs.records
        else "the requests that passed through it are unknown: the inputs have no executions",
        f"read {inputs_words(impact.inputs)}",
    ]
    if impact.undeclared and impact.inputs.describe:
        notes.append(f"no readable contracts, so these may depend on it unseen: {', '.join(impact.undeclared)}")
    elif impact.undeclared:
        notes.append("only the calls in the inputs are known, so a caller that left none there is not listed")
    entry_header = ("application", "workflow", "requests", "of all", "failed", "last started", "latest execution")
    return Report(
        f"a break in {impact.application} {reach if impact.reached else 'reaches no other application'}",
        notes,
        [
            Table("Reached", ("hops", "path", "first hop", "workflows"), list(map(_reached_row, impact.reached)), (0,)),
            Table("Requests by entry point", entry_header, list(map(_entry_row, impact.entry_requests)), (2, 3, 4)),
        ],
    )


def _reached_row(reached: Reached) -> tuple[str, ...]:
    path = reached.path
    first = next(link for link in reached.links if link.to == path[1])
    if len(path) > 2 * _PATH_ENDS + 1:
        path = [*path[:_PATH_ENDS], f"({len(path) - 2 * _PATH_ENDS} more)", *path[-_PATH_ENDS:]]
    via = " and ".join(first.via) + (f", {counted(first.calls, 'call')}" if first.calls else "")
    return str(reached.hops), " → ".join(path), via, ", ".join(reached.workflows)


def _entry_row(entry: EntryRequests) -> tuple[str, ...]:
    application = entry.application + ("" if entry.called_by is None else f" (called by {entry.called_by})")
    share = f"{format_percent(entry.requests / entry.all_requests)} of {entry.all_requests}"
    latest = "".join(entry.executions[:1])
    return application, entry.workflow, str(entry.requests), share, str(entry.failed), entry.last_started_at, latest
