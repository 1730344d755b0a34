"""Names the slices that have a change. They are found in a small sample, and then counted and checked."""

import contextlib
import functools
import ipaddress
import json
import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from meshhub.changes.explaining.groups import Engines, Row, dimensions_of, text_of, units
from meshhub.changes.explaining.search import Found, Sample, Search, Trait
from meshhub.changes.explaining.verdicts import Pairing, Stratum, Sums, design_effects, units_of
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Slice

FEWEST_IN_A_SLICE = 10
_MOST_DRAWN = 6000  # A sample has at most this many of a group's failures, and as many of its other members.
_MOST_DRAWN_FOR_A_CAUSE = 1500  # fewer, since there are many causes
_FEWEST_DRAWN, _DRAWN_FOR_A_FAILURE = 1000, 10
_FEWEST_FAILURES = 3  # in a slice
_WHOLE_GROUP = 9  # its place among the slices, in sql/explaining/sliced.sql
_MOST_TRAITS = 3000  # of one group, the most common first
_MOST_CHANGE_IN_THE_REST = 0.4  # The rest may have changed by at most this share of the slice's change.
_LEAST_SHARE = 0.5  # The slices together must account for this share of the change.
_LEAST_Z = 2.5  # The standard errors by which a slice's change must exceed that of the rest.

# These are results of a request, and would only restate that it failed, was slow or was dear.
_OF_THE_OUTCOME = re.compile(
    r"(?:^|[._ -])(?:status|errors?|exception|fault|fail(?:ed|ure)?|success(?:ful)?|succeeded|ok|outcome|result|"
    r"finish_reasons?|stop_reason|exit_code|retr(?:y|ies)|resend|attempts?|usage|tokens?|cost|duration|latency|elapsed|"
    r"score|evaluation|response(?![._]model))(?:$|[._ -])"
)
_PERSONAL_KEY = re.compile(
    r"(?:^|[._ -])(?:(?:end_?)?user(?:_?(?:name|id))?|session(?:_?id)?|thread|conversation|e_?mail|phone|ip)"
    r"(?:[._ -](?:id|name|full_name|hash|address|number|key|uuid))?$"
)
_NEVER_PERSONAL = ("application", "team", "version", "config", "prompt", "model", "caller", "environment")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_EMAIL_OR_IPV4 = re.compile(r"\S(?:@|%40)\S*\.[^\W\d]|(?<![\d.])\d{1,3}(?:[.-]\d{1,3}){3}(?!\d)")
_MAYBE_IPV6 = re.compile(r"[0-9a-fA-F]*:[0-9a-fA-F:]+")


def find_slices(engines: Engines, pairings: Mapping[int, Pairing]) -> dict[int, list[Slice]]:
    """The slices of each comparison, by its number. A comparison that names nobody is left out."""
    samples = _samples(engines, pairings)
    found = {}
    for number, pairing in pairings.items():
        before, after = (_sample_of(samples[2 * number + side]) for side in (0, 1))
        if (slices := _search(pairing, before, after).slices()) and _may_hold_enough(pairing, after, slices):
            found[number] = slices
    sums = _sums_by_slice(engines, pairings, found)
    checked = {number: _checked(pairings[number], slices, sums, number) for number, slices in found.items()}
    matches = (pair for slices in checked.values() for each in slices for pair in each.match.items())
    values = sorted({value for key, value in matches if key.rpartition(":")[2] not in _NEVER_PERSONAL})
    ids = {
        value
        for engine in {engines.before, engines.after}
        for (value,) in (engine.tuples("explaining/personal_values", values=json.dumps(values)) if values else ())
    }
    return {number: [_marked(each, ids) for each in slices] for number, slices in checked.items() if slices}


def _direction(pairing: Pairing) -> int:
    return -1 if pairing.change_within < 0 else 1


def _samples(engines: Engines, pairings: Mapping[int, Pairing]) -> Mapping[int, list[Row]]:
    """Draws each group's sample. Failed members are drawn separately, so that rare failures are all included."""
    comparisons, centres, largest = {}, [], 0.0
    for number, pairing in pairings.items():
        most = _MOST_DRAWN if pairing.comparison.after.cause is None else _MOST_DRAWN_FOR_A_CAUSE
        failed, others = 0.0, float(most)
        if pairing.comparison.figure == FAILURE_RATE:
            failed = min(max(pairing.before.whole.total, pairing.after.whole.total, 1), most)
            others = min(max(_DRAWN_FOR_A_FAILURE * failed, _FEWEST_DRAWN), most)
        else:
            centres += [{"number": 2 * number + side} | each for side in (0, 1) for each in _centres(pairing)]
        comparisons[number], largest = pairing.thinned(failed, others), max(largest, failed + others)
    steps = units() | {"sample": text_of("sample")} | dimensions_of("sample")
    last_position = 8 * math.ceil(largest / 6) - 1  # whole bytes, with room for a draw that comes out larger
    bounds = {"last_position": last_position, "most_traits": _MOST_TRAITS}
    return engines.rows(comparisons, steps, "traits", "number, application, pair, bit", centres=centres, **bounds)


def _centres(pairing: Pairing) -> Iterable[Row]:
    """Durations and spend are measured by their ratio to the workflow's mean, and a score by its distance from it."""
    figure, before, after = pairing.comparison.figure, pairing.before, pairing.after
    scale = units_of(figure)
    spread = math.sqrt((before.whole.squares + after.whole.squares) / (before.whole.size + after.whole.size))
    for workflow, own in (after.strata | before.strata).items():
        centre = own.mean if pairing.shared else before.whole.mean
        if figure in (DURATION, SPEND):
            measure: Row = {"centre": float(f"{abs(centre or after.whole.mean) * scale or 1:.6g}"), "spread": None}
        else:
            measure = {"centre": round(centre * scale), "spread": float(f"{spread * scale or 1:.6g}")}
        yield {"application": workflow[0], "workflow": workflow[1]} | measure


def _sample_of(rows: Iterable[Row]) -> Sample:
    everyone, bits, traits = 0, {}, {}
    for row in rows:
        members = int.from_bytes(row["members"], "little")
        key, _, value = (row["pair"] or "").partition("\x1f")
        if row["bit"] is not None:
            bits[row["bit"]] = members
        elif row["pair"] is None and row["application"] is None:
            everyone = members
        elif row["pair"] is None or (key and value and not _is_of_the_outcome(key)):
            traits[Trait(row["application"], key, value)] = members
    # A root is also an execution of its application. Where a receiver only repeats its root, the root's value will do.
    for trait in traits:
        if trait.application is not None:
            of_roots = traits.get(trait.of_root, 0) if trait.key else everyone
            traits[trait] |= of_roots & traits.get(Trait(None, "application", trait.application), 0)
    return Sample(everyone, bits, traits)


@functools.lru_cache(10_000)
def _is_of_the_outcome(key: str) -> bool:
    return bool(_OF_THE_OUTCOME.search(_in_lower_case(key)))


def _search(pairing: Pairing, before: Sample, after: Sample) -> Search:
    is_binary = pairing.comparison.figure == FAILURE_RATE
    is_rise = is_binary and _direction(pairing) > 0
    carriers: dict[str, int] = {}
    for trait, members in after.traits.items():
        carriers[trait.name] = carriers.get(trait.name, 0) | members

    def is_dimension(trait: Trait, members: int) -> bool:
        if is_rise and (members & after.bits.get(0, 0)).bit_count() < _FEWEST_FAILURES:
            return False
        of_roots = after.traits.get(trait.of_root, 0)
        if trait.key and trait.application is not None and (trait.key == "application" or not members & ~of_roots):
            return False
        # A key that only failed requests have is written because they failed, whatever it is called.
        return not (is_binary and trait.key and not carriers[trait.name] & ~after.bits.get(0, 0))

    traits = {trait: members for trait, members in after.traits.items() if is_dimension(trait, members)}
    route_keys = ["", "step"]
    if cause := pairing.comparison.after.cause:
        # A cause already says in which workflow and step it lies. A step that failed may have left no cost line.
        route_keys += ["application", "workflow", "entry"]
        step = Trait(cause[0], "step", cause[3] or "")
        if reached := traits.get(step, 0) | traits.get(step.of_root, 0):
            traits[step] = reached | after.bits.get(0, 0)
    routes = [each for each in traits if each.key in route_keys]
    old_effect = design_effects(pairing.before)[0]
    return Search(
        before, after._replace(traits=traits), is_binary, _direction(pairing), routes, old_effect, len(after.traits)
    )


def _may_hold_enough(pairing: Pairing, sample: Sample, slices: Sequence[Found]) -> bool:
    """A quick test on the sample of whether the slices have enough failures to be worth counting on all requests."""
    if pairing.comparison.figure != FAILURE_RATE or pairing.change_within < 0:
        return True
    failures = sum(
        sample.total(functools.reduce(operator.and_, map(sample.traits.__getitem__, it.traits))) for it in slices
    )
    needed = _LEAST_SHARE * pairing.change_within / pairing.after.whole.mean
    return failures >= 0.8 * needed * sample.total(sample.everyone)


def _sums_by_slice(
    engines: Engines, pairings: Mapping[int, Pairing], found: Mapping[int, Sequence[Found]]
) -> Mapping[int, list[Row]]:
    conditions = [
        {"number": 2 * number + side, "place": place, "size": len(each.traits)} | trait._asdict()
        for number, slices in found.items()
        for side in (0, 1)
        for place, each in enumerate(slices, 1)
        for trait in each.traits
    ]
    steps = {"whole": text_of("units")} | dimensions_of("whole") | {"units": text_of("sliced"), "sums": text_of("sums")}
    return engines.rows({number: pairings[number].bounded() for number in found}, steps, "clusters", slices=conditions)


def _checked(searched: Pairing, found: Sequence[Found], rows: Mapping[int, list[Row]], number: int) -> list[Slice]:
    """Keeps the slices that hold up on all requests, or on a large sample.

    Requests of one conversation resemble each other, so they count for less than independent ones.
    """
    comparison, direction = searched.bounded(), _direction(searched)
    (old_rest, rest), *inside, sides = (
        [Sums(rows[10 * (2 * number + side) + place], comparison.figure, is_scaled=True) for side in (0, 1)]
        for place in (*range(len(found) + 1), _WHOLE_GROUP)
    )
    pairing = Pairing(comparison, *sides)
    if direction * pairing.change_within <= 0:
        return []
    is_estimate = any(comparison.before.thinning + comparison.after.thinning) or None
    rest_change, whole = _change_in(pairing, old_rest, rest), pairing.after.whole
    slices, (old_effect,) = [], design_effects(pairing.before)
    for each, (old, new) in zip(found, inside, strict=True):
        change, effect = _change_in(pairing, old, new), design_effects(new, rest)[0]
        sizes = [side.whole.size for side in (new, rest, old, old_rest) if side.whole.size >= FEWEST_IN_A_SLICE]
        variance = pairing.before.squares / (pairing.before.whole.size or 1) * sum(1 / size for size in sizes)
        if (
            new.whole.size >= FEWEST_IN_A_SLICE
            and each.evidence > effect * each.needed
            and direction * (_MOST_CHANGE_IN_THE_REST * change - rest_change) > 0
            and direction * (change - rest_change) > _LEAST_Z * math.sqrt(variance * old_effect)
            and direction * change > 0
        ):
            share = min(change * new.whole.size / whole.size / pairing.change_within, 1)
            others = Stratum(whole.size - new.whole.size, whole.total - new.whole.total)
            before = old.level if pairing.before.whole.size else others.level
            match = {
                trait.name: trait.value for trait in sorted(each.traits, key=lambda it: (it.application or "", it))
            }
            slices.append(
                Slice(match=match, before=before, after=new.level, share=round(share, 6), is_estimate=is_estimate)
            )
    return slices if sum(each.share for each in slices) >= _LEAST_SHARE else []


def _change_in(pairing: Pairing, old: Sums, new: Sums) -> float:
    """The mean change among some members, each compared with its own workflow before.

    If too few such members ran that workflow before, all of the workflow's members are the baseline.
    """
    change = 0.0
    for workflow in pairing.comparable:
        now, then = new.strata.get(workflow, Stratum()), old.strata.get(workflow, Stratum())
        change += now.total - now.size * (then if then.size >= FEWEST_IN_A_SLICE else pairing.baseline(workflow)).mean
    return change / (new.whole.size or 1)


def _marked(found: Slice, ids: set[str]) -> Slice:
    keys = [
        key
        for key, value in found.match.items()
        if value in ids or _PERSONAL_KEY.search(_in_lower_case(key).replace(":", ".")) or _holds_an_address(key, value)
    ]
    return replace(found, personal_keys=keys or None)


def _holds_an_address(key: str, value: str) -> bool:
    """Whether the value has an e-mail or IP address in it. A version such as 1.2.3.4 does not count."""
    if _EMAIL_OR_IPV4.search(value):
        return not key.endswith("version") or "@" in value
    for text in _MAYBE_IPV6.findall(value):
        with contextlib.suppress(ValueError):
            return bool(ipaddress.IPv6Address(text))
    return False


def _in_lower_case(key: str) -> str:
    return _WORD_START.sub("_", key).lower()
