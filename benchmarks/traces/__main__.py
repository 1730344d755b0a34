"""The command line: `python -m benchmarks.traces OUT --size 1GB`, or `--demo`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.generate.demo import DEMO, STOREFRONT
from benchmarks.generate.situations import SITUATIONS, situation_mesh, with_more_tenants
from benchmarks.generate.sizes import size
from benchmarks.generate.synthetic import synthetic_mesh
from benchmarks.traces.folder import add_traces, write_traces

_DEMO_FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "traces"
_DEMO_BYTES, _STOREFRONT_BYTES = 400_000, 1_300_000


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.traces", description="Writes made-up traces.")
    parser.add_argument("out", type=Path, nargs="?", help="the folder; what an earlier run wrote there is replaced")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--size", type=size, help="of all files of spans together, roughly, such as 15MB or 1GB")
    kind.add_argument("--demo", action="store_true", help="the small demo company (default folder: fixtures/traces)")
    parser.add_argument("--records", type=Path, metavar="FOLDER", help="write the same requests as records here")
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same bytes (default: 1)")
    parser.add_argument("--situation", choices=SITUATIONS, help="a company of four applications, with this one trouble")
    options = parser.parse_args(arguments)
    if options.out is None and not options.demo:
        parser.error("--size needs the folder to write to")
    out = options.out or _DEMO_FOLDER
    if options.demo:
        spans = write_traces(out, DEMO, _DEMO_BYTES, options.seed, options.records, prompt_repeats=1)
        storefront = with_more_tenants(STOREFRONT)
        spans += add_traces(out, storefront, _STOREFRONT_BYTES, options.seed + 1, options.records, prompt_repeats=0)
    elif options.situation:
        mesh = with_more_tenants(situation_mesh(options.situation))
        spans = write_traces(out, mesh, options.size, options.seed, options.records, prompt_repeats=0)
        print(SITUATIONS[options.situation].story)
    else:
        spans = write_traces(out, synthetic_mesh(6, options.seed), options.size, options.seed, options.records)
    print(f"{out}: {spans:,} made-up spans")


if __name__ == "__main__":
    main()
