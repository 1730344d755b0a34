"""A hub at a glance, for a notebook or a Python prompt, where no stderr tells what was left out."""

from meshhub.common.text import printable
from meshhub.dataset import Dataset
from meshhub.report.text.summary import application_lines, summary_lines


def glance(dataset: Dataset) -> str:
    lines = [
        *summary_lines(dataset),
        *([f"window: {dataset.window}"] if dataset.window else []),
        *([f"narrowed to {dataset.narrowing}"] if dataset.narrowing else []),
        *(f"warning: {each}" for each in dataset.warnings),
        *(["", *application_lines(dataset)] if dataset.applications else []),
    ]
    return "\n".join(map(printable, lines))
