"""The signal mesh against a bare DuckDB GROUP BY, and against itself at a tenth of the size.

Run it as `python -m benchmarks.signals`. Every figure is a whole process, start-up included, on made-up signals.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Measurement, hardware, interleave, print_table, run

MOST_TIMES_BARE = 3
MOST_TIMES_A_TENTH = 12
MOST_MB = 1000

_TO_PARQUET = "import duckdb, sys; duckdb.read_json(sys.argv[1]).write_parquet(sys.argv[2])"
_BARE = """
import duckdb, sys
duckdb.execute("SELECT signal_class, avg(value), count(*) FROM read_parquet(?) GROUP BY 1", sys.argv[1:]).fetchall()
"""
_LATEST = """
threshold = 50.0
agent = [{ id = "latest", tier = 0, reduction = "weighted-mean", readings = "latest" }]
"""


def write_signals(path: Path, count: int, devices: int) -> None:
    """Every device reports in turn, so the log's order is not that of its key."""
    draws = random.Random(7)
    with path.open("w") as file:
        for number in range(count):
            device_seq, device = divmod(number, devices)
            signal_class, mean = ("temp", 44) if device % 2 else ("vibe", 61)
            fields = f'"device_id":"dev-{device:05}","signal_class":"{signal_class}","device_seq":{device_seq + 1}'
            file.write(f'{{{fields},"value":{draws.gauss(mean, 5):.3f}}}\n')


def measure_size(folder: Path, count: int, devices: int, repeats: int) -> dict[str, Measurement]:
    signals, parquet, latest, root = (folder / name for name in ("in.jsonl", "in.parquet", "latest.toml", "root"))
    write_signals(signals, count, devices)
    latest.write_text(_LATEST)
    run([sys.executable, "-c", _TO_PARQUET, signals, parquet])

    def meshhub(*arguments: str | Path) -> Callable[[], Measurement]:
        return lambda: run([sys.executable, "-m", "meshhub", "signals", *arguments, "--root", root])

    def append_afresh() -> Measurement:
        shutil.rmtree(root, ignore_errors=True)
        return meshhub("append", signals)()

    folds = {
        "bare GROUP BY": lambda: run([sys.executable, "-c", _BARE, parquet]),
        "cascade": meshhub("cascade"),
        "cascade, latest": meshhub("cascade", "--topology", latest),
    }
    # The short runs are the noisy ones, so they get more turns. Replay then has their verdicts to derive again.
    return (
        interleave({"append": append_afresh}, repeats)
        | interleave(folds, 3 * repeats)
        | interleave({"replay": meshhub("replay")}, repeats)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--signals", type=int, default=1_000_000)
    parser.add_argument("--devices", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    counts = (options.signals // 10, options.signals)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure_size(Path(folder), count, options.devices, options.repeats) for count in counts)
    growth = {name: large[name].seconds / small[name].seconds for name in large}
    print(f"{options.devices:,} devices; {hardware()}\n")
    print_table(
        ("", *(f"{count:,} signals" for count in counts), "growth", "peak MB"),
        [
            (name, f"{small[name].seconds:.2f} s", f"{one.seconds:.2f} s", f"{growth[name]:.1f}×", f"{one.peak_mb:.0f}")
            for name, one in large.items()
        ],
    )
    ours = ("append", "cascade", "replay")
    targets = [
        ("cascade ÷ bare GROUP BY", large["cascade"].seconds / large["bare GROUP BY"].seconds, MOST_TIMES_BARE),
        ("steepest growth", max(growth[name] for name in ours), MOST_TIMES_A_TENTH),
        ("highest peak in MB", max(large[name].peak_mb for name in ours), MOST_MB),
    ]
    print()
    for name, found, most in targets:
        print(f"{name}: {found:.1f}, {'within' if found <= most else 'PAST'} the target of {most}")
    return int(any(found > most for _, found, most in targets))


if __name__ == "__main__":
    sys.exit(main())
