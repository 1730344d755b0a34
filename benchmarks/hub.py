"""The hub's benchmark: `python -m benchmarks.hub`. A missed target is reported; only a failed command is exit 1."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from benchmarks.cases import CASES, DEFAULT_CASES, Comparison
from benchmarks.contenders import ROOT, Contenders
from benchmarks.generate.sizes import size, size_text
from benchmarks.measure import MB, CommandFailed, Measurement, hardware, interleave, print_table

_HEADER = ("Case", "Seconds", "Peak MB", "Against", "Ratio", "Target", "Result")


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.hub",
        description="Measures meshhub on made-up hubs, as ratios within one run.",
        epilog="example: python -m benchmarks.hub --cases cold warm --size 100MB",
    )
    add = parser.add_argument
    add("--cases", nargs="+", choices=CASES, default=DEFAULT_CASES, help="default: all but the 10g cases")
    add(
        "--data", type=Path, default=ROOT / ".artifacts" / "hubs", help="where hubs are kept (default: .artifacts/hubs)"
    )
    add("--repeats", type=int, default=3, help="rounds, in each of which every contender runs once (default: 3)")
    add("--size", type=size, default="1GB", help="the base size; the 10g cases take ten times it (default: 1GB)")
    add("--traces", type=Path, metavar="FOLDER", help="repeat its .jsonl files of spans, in place of made-up ones")
    options = parser.parse_args(arguments)
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def _measure(
    contenders: Mapping[str, Callable[[], Measurement]], repeats: int, spelled: Callable[[str], str]
) -> dict[str, Measurement]:
    """The figures of each contender that never failed. One failure does not cost the others theirs."""
    failed = set()

    def attempt(title: str) -> Measurement:
        try:
            if title not in failed:
                measured = contenders[title]()
                print(f"{spelled(title)}: {measured.seconds:.3f} s", file=sys.stderr)
                return measured
        except CommandFailed as error:
            failed.add(title)
            print(f"{spelled(title)}: {error}", file=sys.stderr)
        return Measurement(0)

    figures = interleave({title: partial(attempt, title) for title in contenders}, repeats)
    return {title: each for title, each in figures.items() if title not in failed}


def _figure_cells(measured: Measurement | None) -> list[str]:
    if measured is None:
        return ["failed", ""]
    return [f"{measured.seconds:.3f}", f"{measured.peak_mb:.0f}" if measured.peak_bytes else ""]


def _verdict_cells(comparison: Comparison, subject: Measurement, reference: Measurement) -> list[str]:
    ratio = subject.seconds / (reference.seconds * comparison.times)
    is_met: dict[str, bool] = {}
    if comparison.most_ratio:
        is_met[f"{comparison.most_ratio:g}×"] = ratio <= comparison.most_ratio
    if comparison.most_peak_mb:
        is_met[f"{comparison.most_peak_mb} MB peak"] = subject.peak_mb <= comparison.most_peak_mb
    if comparison.most_page_bytes:
        target = f"{comparison.most_page_bytes / MB:g} MB page (it is {subject.page_bytes / MB:.1f})"
        is_met[target] = subject.page_bytes <= comparison.most_page_bytes
    missed = [target for target in is_met if not is_met[target]]
    result = f"missed: {', '.join(missed)}" if missed else "met" if is_met else ""
    return [f"{ratio:.3g}×", ", ".join(is_met), result]


def _row(title: str, comparison: Comparison | None, figures: Mapping[str, Measurement]) -> list[str]:
    cells = [title, *_figure_cells(figures.get(title))]
    if comparison is None:
        return [*cells, "", "", "", ""]
    if title not in figures or comparison.reference not in figures:
        return [*cells, comparison.reference, "", "", "not measured"]
    against = comparison.reference + (f", {comparison.times} times" if comparison.times > 1 else "")
    return [*cells, against, *_verdict_cells(comparison, figures[title], figures[comparison.reference])]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _options(arguments)
    comparisons = {each.subject: each for name in options.cases for each in CASES[name]}
    titles = {*comparisons, *(each.reference for each in comparisons.values())}

    def spelled(text: str) -> str:
        return text.format(
            size=size_text(options.size), tenth=size_text(options.size // 10), tenfold=size_text(10 * options.size)
        )

    options.data.mkdir(parents=True, exist_ok=True)
    # Beside the data, since the system's temporary folder may live in memory.
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=options.data) as scratch:
        known = Contenders(options.data.resolve(), options.size, Path(scratch).resolve(), options.traces).by_title()
        contenders = {title: measure for title, measure in known.items() if title in titles}
        figures = _measure(contenders, options.repeats, spelled)
    rows = [_row(title, comparisons.get(title), figures) for title in contenders]
    print_table(_HEADER, [[spelled(cell) for cell in row] for row in rows])
    print(f"\nMedian time and highest peak over interleaved rounds ({options.repeats}); targets are upper bounds.")
    print("Every show writes the page. Cold is an empty meshhub cache; the inputs are in the system's page cache.")
    if options.size != 10**9:
        print("The targets are set for a base size of 1 GB.")
    print(f"Hardware: {hardware()}")
    return int(len(figures) < len(contenders))


if __name__ == "__main__":
    sys.exit(main())
