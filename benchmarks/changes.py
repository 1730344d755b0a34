"""How quiet `changes` is, and how much it finds: `python -m benchmarks.changes`. Every mesh is made up."""

import argparse
import tempfile
from bisect import bisect_left
from pathlib import Path

import meshhub
from benchmarks.generate.steady import APPLICATIONS, PLANTED, SIDE, TRAFFIC, planted_mesh, steady_mesh
from meshhub.common.times import parse_time
from meshhub.model.changes import Change

NEAR = 100  # executions
_OF_DEPENDENCY = {"failureRate": "dependencyFailureRate", "p95DurationMs": "dependencyP95Ms"}


def changes_in_steady_mesh(seed: int, traffic: str, applications: int = APPLICATIONS) -> list[Change]:
    with tempfile.TemporaryDirectory() as folder:
        steady_mesh(Path(folder), seed, TRAFFIC[traffic], applications)
        with meshhub.load(folder, cache=False) as hub:
            return hub.changes


def misplacements(figure: str, applications: int, seed: int, traffic: str, side: int = SIDE) -> list[int | None]:
    """For each application with a planted change, how many executions from its start it was placed, if found.

    Where executions call tools, it is the first tool's change that must be found.
    """
    wanted = (
        (_OF_DEPENDENCY[figure], "tool-0") if TRAFFIC[traffic].tools and figure in _OF_DEPENDENCY else (figure, None)
    )
    with tempfile.TemporaryDirectory() as folder:
        starts = planted_mesh(Path(folder), figure, applications, seed, TRAFFIC[traffic], side)
        with meshhub.load(folder, cache=False) as hub:
            found = [each for each in hub.changes if (each.figure, each.dependency) == wanted and each.is_worse]

    def distance(change: Change) -> int:
        return abs(bisect_left(starts[change.application], round(parse_time(change.at).timestamp() * 1000)) - side)

    return [min((distance(each) for each in found if each.application == name), default=None) for name in starts]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.changes", description=__doc__)
    parser.add_argument("--meshes", type=int, default=40, help="steady meshes of each traffic (default: 40)")
    parser.add_argument("--trials", type=int, default=200, help="planted changes of each figure (default: 200)")
    parser.add_argument("--side", type=int, default=SIDE, help=f"executions on each side of one (default: {SIDE})")
    parser.add_argument("--traffic", choices=TRAFFIC, action="append", help="only this kind; repeatable")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed (default: 1000)")
    options = parser.parse_args()
    for traffic in options.traffic or TRAFFIC:
        print(traffic)
        for figure in PLANTED if options.trials else ():
            distances = misplacements(figure, options.trials, options.seed, traffic, options.side)
            found = [each for each in distances if each is not None]
            near = sum(each <= NEAR for each in found)
            print(f"  {figure}: of {options.trials}, {len(found)} found, and {near} placed within {NEAR} executions")
        noisy = 0
        for seed in range(options.seed, options.seed + options.meshes):
            if changes := changes_in_steady_mesh(seed, traffic):
                noisy += 1
                print(f"    seed {seed}: {', '.join(f'{each.application} {each.figure}' for each in changes)}")
        print(f"  steady: {noisy} of {options.meshes} meshes show a change", flush=True)


if __name__ == "__main__":
    main()
