"""Failing dependencies in words, the same in the terminal and on the page."""

from meshhub.common.text import counted, format_percent
from meshhub.model.dependencies import FailingDependency
from meshhub.report.text.wording import listed, moment_words


def dependency_subject(failing: FailingDependency) -> str:
    """Such as `tool web-search`."""
    return f"{failing.kind} {failing.name}"


def dependency_detail(failing: FailingDependency) -> str:
    """Such as `48 of 400 calls failed (12.0%) in desk and billing, from 12 Oct 09:01 to 12 Oct 20:55`."""
    failed, calls = failing.failed_calls, failing.calls
    words = f"{failed:,} of {counted(calls, 'call', grouped=True)} failed ({format_percent(failed / calls)})"
    first, last = moment_words(failing.first_failed_at), moment_words(failing.last_failed_at)
    words += f" in {listed(failing.applications)}, {f'at {first}' if first == last else f'from {first} to {last}'}"
    if tools := list(dict.fromkeys(each.name for each in failing.tools)):
        words += f"; {listed(tools)} failed with it"
    return words


def dependency_sentence(failing: FailingDependency) -> str:
    return f"{dependency_subject(failing)}: {dependency_detail(failing)}"
