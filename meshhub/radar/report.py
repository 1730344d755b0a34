"""Formats the ranking of steps, and the study of one step, as a report or as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator

import msgspec

from meshhub.common.escaping import spreadsheet_text
from meshhub.common.text import counted, format_percent, format_usd, printable
from meshhub.model.observed import LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT
from meshhub.radar.samples import Sample
from meshhub.radar.steps import RankedStep, Ranking, StepStudy
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.spend import unpriced_words
from meshhub.report.text.wording import inputs_words

_RANKING_COLUMNS = (
    "application", "workflow", "component", "kind", "calls", "spendUsd", "stability", "repeatedInputs",
    "repeatedCalls", "passHatK", "score", "isCandidate", "reasons", "cautions", "failedCalls", "savedUsd",
)  # fmt: skip
_DECISION_COLUMNS = ("inputHash", "decision", "share", "visits", "decisions", "spendUsd", "exampleExecutionId")
_SAMPLE_COLUMNS = ("sampleOf", "sampleInput", "sampleOutput")
_SAMPLE_HEADER = ("input hash", "taken from", "input", "output")
_STABILITY_MEANS = "of the calls whose input came more than once, the share that made that input's usual decision"
_PASS_HAT_K_MEANS = "whether each of the workflow's eval cases passed in all of its repeated runs"
_HASH_SHOWN, _PAYLOAD_SHOWN = 12, 200  # How many characters of each a table shows.


def ranking_report(ranking: Ranking, unpriced_calls: int = 0) -> Report:
    read = f"read {inputs_words(ranking.inputs)}"
    if not ranking.steps:
        return Report("Nothing to rank: no step of an agent or a router called a model", [read], [])
    has_evals = any(step.pass_hat_k is not None for step in ranking.radar)
    rows = [
        (
            _name(step),
            str(step.calls),
            *map(format_usd, (step.spend_usd, step.saved_usd)),
            _stability(step),
            *[_evals(step)] * has_evals,
            _standing(step),
        )
        for step in ranking.radar
    ]
    header = ("step", "calls", "spend", "would save", "stability", *["pass^k"] * has_evals, "candidate")
    notes = [
        read,
        *_left_out(len(rows), ranking.steps, "step"),
        *_definitions(has_evals),
        "would save: the cost of every call but the first with each input; trust it only for a candidate",
        *_unpriced(unpriced_calls),
    ]
    return Report(
        f"{ranking.candidates} of {counted(ranking.steps, 'model step')} could be replaced by plain code",
        notes,
        [Table("Candidates first, then by spend × stability", header, rows, (1, 2, 3))],
    )


def _definitions(has_evals: bool) -> Iterator[str]:
    """Explains the terms of the ranking. Evals are mentioned only if a listed step has any."""
    rule = f"at least {LEAST_CANDIDATE_CALLS} calls and a stability of at least {LEAST_CANDIDATE_STABILITY_PERCENT}%"
    yield f"candidate: a step whose decision follows from its input, with {rule}"
    yield f"stability: {_STABILITY_MEANS}"
    if has_evals:
        yield f"pass^k: {_PASS_HAT_K_MEANS}; a step that lost it is no candidate"


def study_report(study: StepStudy, unpriced_calls: int = 0) -> Report:
    step, test = study.step, study.backtest
    rows = [
        (
            each.input_hash,
            "(no decision)" if each.decision is None else each.decision,
            format_percent(each.share),
            str(each.visits),
            each.example_execution_id,
        )
        for each in study.decisions
    ]
    saved = f"{test.saved_calls} of {counted(step.calls, 'call')} ({counted(test.saved_model_calls, 'model call')})"
    share = (
        f" ({format_percent(test.different_answers / test.saved_calls)} of those reused)" if test.saved_calls else ""
    )
    notes = [
        f"candidate for plain code: {_standing(step)}",
        f"stability: {_stability(step)}",
        f"  ({_STABILITY_MEANS})",
        *([] if step.pass_hat_k is None else [f"pass^k: {_evals(step)}", f"  ({_PASS_HAT_K_MEANS})"]),
        f"reusing each input's first decision would have saved {saved}"
        f" and {format_usd(test.saved_usd)} of {format_usd(step.spend_usd)}",
        f"  {counted(test.different_answers, 'answer')} would then have differed{share}",
        f"read {inputs_words(study.inputs)}",
        *_left_out(len(rows), test.inputs, "input"),
        *_unpriced(unpriced_calls),
    ]
    header = ("input hash", "usual decision", "share", "calls", "example execution")
    samples = [
        (each.input_hash[:_HASH_SHOWN], each.sample.of, *map(_shortened, _payload_texts(each.sample)))
        for each in study.decisions
        if each.sample
    ]
    tables = [Table("What it decided for each input", header, rows, (2, 3)), Table("Samples", _SAMPLE_HEADER, samples)]
    return Report(f"{step.kind} {_name(step)}", notes, tables)


def _payload_texts(sample: Sample) -> list[str]:
    return [
        "" if each is msgspec.UNSET else msgspec.json.encode(each).decode() for each in (sample.input, sample.output)
    ]


def _shortened(text: str) -> str:
    return text if len(text) <= _PAYLOAD_SHOWN else text[:_PAYLOAD_SHOWN] + "…"


def csv_lines(result: Ranking | StepStudy, has_samples: bool = False) -> list[str]:
    """The result as CSV whose columns are the keys of `--json`. A sample's input and output are JSON text."""
    columns: tuple[str, ...]
    if isinstance(result, Ranking):
        columns, rows = _RANKING_COLUMNS, msgspec.to_builtins(result.radar)
    else:
        columns, rows = _DECISION_COLUMNS + _SAMPLE_COLUMNS * has_samples, msgspec.to_builtins(result.decisions)
        for row, each in zip(rows, result.decisions, strict=True):
            if each.sample:
                row.update(zip(_SAMPLE_COLUMNS, (each.sample.of, *_payload_texts(each.sample)), strict=True))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().split("\n")[:-1]


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(each if isinstance(each, str) else each["message"] for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    return spreadsheet_text(printable(value)) if isinstance(value, str) else value


def _name(step: RankedStep) -> str:
    names = (step.application, step.workflow, step.component)
    return " › ".join(names[:2] if step.component == step.workflow else names)


def _unpriced(calls: int) -> list[str]:
    return [f"{unpriced_words(calls)} in these inputs, and the amounts here leave that cost out"] if calls else []


def _stability(step: RankedStep) -> str:
    if step.stability is None:
        return "unknown"
    repeats = f"{counted(step.repeated_inputs, 'input')} ({counted(step.repeated_calls, 'call')})"
    return f"{format_percent(step.stability)} over {repeats}"


def _evals(step: RankedStep) -> str:
    return {None: "no eval", True: "holds", False: "lost"}[step.pass_hat_k]


def _standing(step: RankedStep) -> str:
    if not step.is_candidate:
        return "no: " + "; ".join(reason.message for reason in step.reasons)
    return "yes, with caution: " + "; ".join(step.caution_words) if step.cautions else "yes"


def _left_out(listed: int, total: int, noun: str) -> Iterable[str]:
    return [f"listed: the first {listed} of {counted(total, noun)}; --limit all lists every one"] * (listed < total)
