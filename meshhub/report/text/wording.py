"""Phrases that the reports share, so that each says in the same words what it rests on."""

import difflib
from collections.abc import Collection, Iterable

from meshhub.common.text import counted
from meshhub.model.federation import Affected
from meshhub.model.inputs import Inputs

_LONGEST_COMPARED = 200  # the comparison is quadratic


def inputs_words(inputs: Inputs) -> str:
    """What was read, with the window and the skipped lines if there are any."""
    counts = {"snapshot": inputs.describe, "eval run": inputs.eval_runs, "execution": inputs.records}
    parts = [", ".join(counted(number, noun) for noun, number in counts.items())]
    if inputs.window:
        parts.append(f"only {inputs.window}")
    if inputs.skipped_lines:
        parts.append(f"{counted(inputs.skipped_lines, 'bad line')} skipped")
    return "; ".join(parts)


def blast_radius_words(affected: Iterable[Affected]) -> str:
    return ", ".join(f"{each.workflow} › {each.tool}" for each in affected) or "no workflow uses it"


def did_you_mean(name: str, known: Collection[str]) -> str:
    """Words to end a message with, or none."""
    close = difflib.get_close_matches(name[:_LONGEST_COMPARED], known, n=1)
    return f" (did you mean {close[0]}?)" if close else ""
