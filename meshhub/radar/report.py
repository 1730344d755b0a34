"""The ranking and a step's decision table, in words or as CSV in which no name becomes a formula."""

import csv
import io
from collections.abc import Iterable

import msgspec

from meshhub.common.escaping import spreadsheet_text
from meshhub.common.text import counted, format_percent, format_usd, printable
from meshhub.radar.steps import RankedStep, Ranking, StepStudy
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import inputs_words

_RANKING_COLUMNS = (
    "application", "workflow", "component", "kind", "calls", "spendUsd", "stability", "repeatedInputs",
    "repeatedCalls", "passHatK", "score", "isCandidate", "reasons", "cautions", "failedCalls", "savedUsd",
)  # fmt: skip
_DECISION_COLUMNS = ("inputHash", "decision", "share", "visits", "decisions", "spendUsd", "exampleExecutionId")


def ranking_report(ranking: Ranking) -> Report:
    rows = [
        (
            _name(step),
            str(step.calls),
            *map(format_usd, (step.spend_usd, step.saved_usd)),
            _stability(step),
            _evals(step),
            _standing(step),
        )
        for step in ranking.radar
    ]
    header = ("step", "calls", "spend", "would save", "stability", "pass^k", "candidate")
    return Report(
        f"{counted(ranking.candidates, 'crystallization candidate')} among {counted(ranking.steps, 'model step')}",
        [f"read {inputs_words(ranking.inputs)}", *_left_out(len(rows), ranking.steps, "step")],
        [Table("Candidates first, then by spend × stability", header, rows, (1, 2, 3))],
    )


def study_report(study: StepStudy) -> Report:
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
        f"candidate: {_standing(step)}",
        f"stability: {_stability(step)}; pass^k: {_evals(step)}",
        f"backtest: reusing each input's first decision would have saved {saved}"
        f" and {format_usd(test.saved_usd)} of {format_usd(step.spend_usd)}",
        f"backtest: {counted(test.different_answers, 'answer')} would have differed{share}",
        f"read {inputs_words(study.inputs)}",
        *_left_out(len(rows), test.inputs, "input"),
    ]
    header = ("inputHash", "usual decision", "share", "visits", "example execution")
    return Report(f"{step.kind} {_name(step)}", notes, [Table("Decision table", header, rows, (2, 3))])


def csv_lines(result: Ranking | StepStudy) -> list[str]:
    """The columns are the keys of `--json`."""
    rows = result.radar if isinstance(result, Ranking) else result.decisions
    columns = _RANKING_COLUMNS if isinstance(result, Ranking) else _DECISION_COLUMNS
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in msgspec.to_builtins(rows))
    return text.getvalue().split("\n")[:-1]


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(each if isinstance(each, str) else each["message"] for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    return spreadsheet_text(printable(value)) if isinstance(value, str) else value


def _name(step: RankedStep) -> str:
    return f"{step.application} › {step.workflow} › {step.component}"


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
