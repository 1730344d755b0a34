"""How well differences are explained, and how often one is seen that is not there: `python -m benchmarks.explaining`.

With `--incidents FOLDER` it also scores two public sets of real incidents, which docs/comparing.md describes.
All other inputs are made up.
"""

import argparse
import gzip
import json
import math
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import meshhub
from benchmarks.traces.telling import boxed
from meshhub.model.explanations import DURATION, FAILURE_RATE, Explanation

START_NS = 1_791_000_000 * 10**9
MOST_REAL_REQUESTS = 60_000  # of one side of an outage


class Request(NamedTuple):
    """One span, with one model call under it if it has tokens."""

    attributes: Mapping[str, str]
    is_failed: bool = False
    ms: float = 100
    second: float = 0
    version: str = "1"
    tokens: int = 0


def write_requests(path: Path, requests: Iterable[Request], service: str = "shop") -> Path:
    with path.open("a") as file:
        first = random.Random(f"{path.name} {service}").getrandbits(100)
        for number, each in enumerate(requests, first):
            start = START_NS + round(each.second * 1e9)
            span: dict[str, Any] = {"traceId": f"{number:032x}", "spanId": f"{1:016x}", "name": "answer"}
            span |= {"startTimeUnixNano": start, "endTimeUnixNano": start + round(each.ms * 1e6)}
            spans = [span | {"attributes": boxed(dict(each.attributes)), "status": {"code": 2 * each.is_failed}}]
            if each.tokens:
                usage = {"input_tokens": each.tokens, "output_tokens": 1, "cost": each.tokens / 1e6}
                call = {"gen_ai.request.model": "m"} | {f"gen_ai.usage.{key}": it for key, it in usage.items()}
                spans.append(span | {"spanId": f"{2:016x}", "parentSpanId": span["spanId"], "attributes": boxed(call)})
            resource = {"attributes": boxed({"service.name": service, "service.version": each.version})}
            file.write(json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}) + "\n")
    return path


def explained(old: Path, new: Path) -> dict[str, Explanation]:
    with meshhub.load(old, cache=False) as before, meshhub.load(new, cache=False) as after:
        return {each.figure: each for each in before.diff(after).explanations}


def compared(before: Iterable[Request], after: Iterable[Request]) -> dict[str, Explanation]:
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.jsonl"), Path(folder, "new.jsonl")
        return explained(write_requests(old, before), write_requests(new, after))


def requests_of_counts(cells: list[dict[str, Any]], chance: random.Random) -> Iterator[Request]:
    """One request of each count, or an even sample of them if there are too many."""
    kept = min(MOST_REAL_REQUESTS / sum(each["requests"] for each in cells), 1)
    for cell in cells:
        for count, is_failed in ((cell["failed"], True), (cell["requests"] - cell["failed"], False)):
            yield from [Request(cell["attributes"], is_failed)] * int(count * kept + chance.random())


def slices_f1(incidents: Path) -> float:
    """Over all outages together. A slice counts only if it is exactly one that the operators named."""
    right = named = labelled = 0
    for line in gzip.decompress((incidents / "slices.jsonl.gz").read_bytes()).splitlines():
        case, chance = json.loads(line), random.Random(1)
        who = compared(*(requests_of_counts(case[side], chance) for side in ("before", "after")))[FAILURE_RATE].who
        right += sum(each.match in case["causes"] for each in who)
        named, labelled = named + len(who), labelled + len(case["causes"])
    return 2 * right / (named + labelled)


def latency_ranks(incidents: Path) -> dict[str, int | None]:
    """For each fault, the place in `where` of the service that it was injected into, from 1."""
    ranks = {}
    for name, truth in json.loads((incidents / "latency.truth.json").read_text()).items():
        where = explained(*(incidents / "latency" / f"{each}.jsonl.gz" for each in (truth["before"], name)))[
            DURATION
        ].where
        ranks[name] = next((it for it, each in enumerate(where, 1) if each.application == truth["application"]), None)
    return ranks


def traffic(
    chance: random.Random, size: int, *, rate: float = 0.03, slowness: float = 1, turns: int = 1, keys: int = 0
) -> list[Request]:
    """Conversations of `turns` requests on average, which share their luck, their user and their other attributes.

    Every fifth of the `keys` is an id. The others have from 2 to 30 values, a few of which are the most common.
    """
    requests: list[Request] = []
    while len(requests) < size:
        session, second = f"{chance.getrandbits(48):x}", chance.uniform(0, 4 * 3600)
        attributes = {"session.id": session, "user.id": f"user-{chance.randrange(200)}"} | {
            f"app.key{key}": f"{chance.getrandbits(32) if key % 5 == 4 else int((2 + key % 29) * chance.random() ** 2)}"
            for key in range(keys)
        }
        own_rate = rate if turns == 1 else chance.betavariate(rate, 1 - rate)  # which makes two turns half alike
        luck = chance.gauss(0, 0.6)
        for turn in range(1 if turns == 1 else 1 + int(chance.expovariate(1 / (turns - 0.5)))):
            ms, tokens = (1000 * slowness * math.exp(luck + chance.gauss(0, 0.5)) for _ in range(2))
            requests.append(
                Request(attributes, chance.random() < own_rate, ms, second + turn, tokens=math.ceil(tokens))
            )
    return requests


def named_in_an_even_change(seed: int, turns: int) -> set[str]:
    """The figures for which anybody is named, when all three got worse for everybody."""
    chance = random.Random(seed)
    before = traffic(chance, 2000, turns=turns, keys=30)
    after = traffic(chance, 2000, rate=0.12, slowness=1.5, turns=turns, keys=30)
    return {figure for figure, each in compared(before, after).items() if each.who}


def worse_canaries(trials: int, seed: int, *, size: int, turns: int, rate: float = 0.03) -> int:
    """In how many of `trials` applications a version of `size` is worse than one with five times as many."""
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(trials):
            new = [each._replace(version="2") for each in traffic(chance, size, turns=turns, rate=rate)]
            write_requests(Path(folder, "all.jsonl"), traffic(chance, 5 * size, turns=turns) + new, f"app-{number}")
        with meshhub.load(folder, cache=False) as hub:
            return sum(each.verdict == "worse" for each in hub.canaries)


def cpu_of_show(attributes_of: Callable[[int], dict[str, str]], size: int) -> tuple[float, int]:
    """The least of three runs' CPU seconds for a hub with an outage in one region, and the bytes of its input."""
    chance, seconds = random.Random(1), []
    requests = (
        Request(
            {"cloud.region": f"r{number % 4}"} | attributes_of(number),
            chance.random() < (0.8 if number % 4 == 0 and number > size / 2 else 0.02),
            second=number * 86400 / size,
            tokens=100,
        )
        for number in range(size)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = write_requests(Path(folder, "spans.jsonl"), requests)
        for _ in range(3):
            start = time.process_time()
            with meshhub.load(path, cache=False) as hub:
                repr(hub), hub.changes, hub.causes
            seconds.append(time.process_time() - start)
        return min(seconds), path.stat().st_size


def print_costs(size: int) -> None:
    """A plain input has as many requests and as many bytes, but in one attribute that is too long to be kept."""
    cases: dict[str, tuple[Callable[[int], dict[str, str]], int]] = {
        "200 attributes": (lambda it: {f"app.key{key}": f"v{hash((it, key)) % 7}" for key in range(200)}, size // 20),
        f"an attribute with {size:,} values": (lambda it: {"app.order": f"{it:012}"}, size),
    }
    for name, (attributes_of, requests) in cases.items():
        padding = {"app.note": "x" * max(len(json.dumps(boxed(attributes_of(0)))), 101)}
        (seconds, size_bytes), (plain, _) = (cpu_of_show(each, requests) for each in (attributes_of, lambda _: padding))  # noqa: B023
        print(f"{name}: {seconds / plain:.2f} times the CPU of a plain input ({size_bytes / 1e6:.0f} MB)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explaining", description=__doc__)
    parser.add_argument("--incidents", type=Path, metavar="FOLDER", help="with slices.jsonl.gz and latency/")
    parser.add_argument("--trials", type=int, default=100, help="of each made-up case (default: 100)")
    parser.add_argument("--requests", type=int, default=1_000_000, help="for the cost of attributes, or 0 to skip it")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed (default: 1000)")
    options = parser.parse_args()
    trials, seeds = options.trials, range(options.seed, options.seed + options.trials)
    if options.incidents:
        ranks = latency_ranks(options.incidents)
        print(f"latency: the service comes first in {list(ranks.values()).count(1)} of {len(ranks)}", flush=True)
        print(f"slices: F1 {slices_f1(options.incidents):.2f}", flush=True)
    for turns, words in ((1, "single requests"), (8, "conversations")) if trials else ():
        named = sum(bool(named_in_an_even_change(seed, turns)) for seed in seeds)
        print(f"{words}: an even change names somebody in {named} of {trials}", flush=True)
        for case, rate in (("an equal version", 0.03), ("one that fails 20% against 3%", 0.2)):
            worse = worse_canaries(trials, options.seed, size=200, turns=turns, rate=rate)
            print(f"{words}: {case} is called worse in {worse} of {trials}", flush=True)
    if options.requests:
        print_costs(options.requests)


if __name__ == "__main__":
    main()
