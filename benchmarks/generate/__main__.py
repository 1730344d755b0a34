"""The generator's command line: `python -m benchmarks.generate OUT --size 1GB`, or `--demo`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.generate.clock import DAYS
from benchmarks.generate.demo import write_demo
from benchmarks.generate.folder import write_hub
from benchmarks.generate.incidents import LEAST_APPLICATIONS, with_incidents
from benchmarks.generate.situations import SITUATIONS, situation_mesh
from benchmarks.generate.sizes import size
from benchmarks.generate.synthetic import MOST_APPLICATIONS, synthetic_mesh

_DEMO_FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "hub"
_LEAST_DAYS = 8  # second releases come in the last week


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generate", description="Writes a made-up hub.")
    parser.add_argument("out", type=Path, nargs="?", help="the folder; what an earlier run wrote there is replaced")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--size", type=size, help="of all record files together, such as 15MB or 1GB")
    kind.add_argument("--demo", action="store_true", help="the small demo company (default folder: fixtures/hub)")
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same bytes (default: 1)")
    parser.add_argument("--applications", type=int, default=6, help="default: 6")
    parser.add_argument("--files", type=int, help="how many record files to write (default: one an application)")
    parser.add_argument("--days", type=int, default=DAYS, help=f"default: {DAYS}")
    parser.add_argument("--incidents", action="store_true", help="plant incidents in the busiest applications")
    parser.add_argument("--situation", choices=SITUATIONS, help="a company of four applications, with this one trouble")
    options = parser.parse_args(arguments)
    if options.demo:
        out = options.out or _DEMO_FOLDER
        print(f"{out}: {write_demo(out, options.seed):,} made-up records")
        return
    if options.out is None:
        parser.error("--size needs the folder to write to")
    if options.situation:
        mesh = situation_mesh(options.situation)
        records = write_hub(options.out, mesh, options.size, options.seed, len(mesh.applications))
        print(f"{options.out}: {records:,} made-up records. {SITUATIONS[options.situation].story}")
        return
    if not 2 <= options.applications <= MOST_APPLICATIONS:
        parser.error(f"--applications must be from 2 to {MOST_APPLICATIONS}")
    files = options.applications if options.files is None else options.files
    if files < options.applications:
        parser.error("--files must be at least --applications, since each application has a record file")
    if options.days < _LEAST_DAYS:
        parser.error(f"--days must be at least {_LEAST_DAYS}")
    if options.incidents and options.applications < LEAST_APPLICATIONS:
        parser.error(f"--incidents needs at least {LEAST_APPLICATIONS} applications")
    mesh = synthetic_mesh(options.applications, options.seed, options.days)
    if options.incidents:
        mesh, planted = with_incidents(mesh)
        print(*planted, sep="\n")
    records = write_hub(options.out, mesh, options.size, options.seed, files)
    print(f"{options.out}: {records:,} made-up records in {files:,} record files")


if __name__ == "__main__":
    main()
