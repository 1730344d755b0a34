"""Phrases that the reports share, so that each says in the same words what it rests on."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from meshhub.common.text import counted, format_usd
from meshhub.model.federation import Affected
from meshhub.model.inputs import Inputs
from meshhub.model.trees import RequestTotals


def inputs_words(inputs: Inputs) -> str:
    """What was read, with the window and the skipped lines if there are any."""
    counts = {"snapshot": inputs.describe, "eval run": inputs.eval_runs, "execution": inputs.records}
    counts["interface"] = inputs.interfaces or 0
    parts = [", ".join(counted(number, noun) for noun, number in counts.items() if number) or "0 executions"]
    if inputs.window:
        parts.append(f"only {inputs.window}")
    if inputs.narrowing:
        parts.append(f"narrowed to {inputs.narrowing}")
    if inputs.skipped_lines:
        parts.append(f"{counted(inputs.skipped_lines, 'bad line')} skipped")
    return "; ".join([*parts, *left_out_notes(inputs)])


def left_out_notes(inputs: Inputs) -> list[str]:
    """A note on traces in flight and on housekeeping. They are left out on purpose, so it is no warning."""
    counts = {"trace": (inputs.in_flight, "still in flight"), "call": (inputs.housekeeping, "of housekeeping")}
    parts = [f"{counted(number, noun, grouped=True)} {words}" for noun, (number, words) in counts.items() if number]
    return [f"left out {' and '.join(parts)}"] if parts else []


def amount(usd: float, unpriced_calls: int | None = 0, overlap_usd: float = 0, is_sampled: bool | None = None) -> str:
    """Dollars, saying so if the true amount may be higher (unpriced calls, sampling) or lower (counted twice)."""
    if unpriced_calls and not usd:
        return "unpriced"
    return f"{'at least ' if unpriced_calls or is_sampled else ''}{'about ' if overlap_usd else ''}{format_usd(usd)}"


def totals_words(totals: RequestTotals) -> str:
    """Such as `$0.0785 · 4 model calls · 9,120 tokens in, 310 out`, without the counts that are not known."""
    parts = [amount(totals.spend_usd, totals.unpriced_calls)]
    if totals.model_calls:
        parts.append(counted(totals.model_calls, "model call"))
    if totals.input_tokens or totals.output_tokens:
        parts.append(
            f"{counted(totals.input_tokens or 0, 'token', grouped=True)} in, {totals.output_tokens or 0:,} out"
        )
    return " · ".join(parts)


def blast_radius_words(affected: Iterable[Affected]) -> str:
    return ", ".join(f"{each.workflow} › {each.tool}" for each in affected) or "no workflow uses it"


def moment_words(time: str) -> str:
    """Such as `15 Oct 09:12`, in UTC."""
    moment = datetime.fromisoformat(time)
    return f"{moment.day} {moment.ctime()[4:7]} {moment:%H:%M}"  # ctime is English in every locale


def listed(names: Sequence[str], most: int = 3) -> str:
    """Such as `a, b and c`, or `a, b, c and 4 more`."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else names
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)
