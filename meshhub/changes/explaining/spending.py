"""Where a change in spend arises: in each step's calls, tokens, cache hits, models or prices, or in tools.

A cost line has its tokens and one amount, and no prices. So each model's three prices are fitted to its lines.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from meshhub.changes.explaining.groups import Row
from meshhub.changes.explaining.where import Cell, Term, Terms

Vector = Sequence[float]  # One number each for uncached input, cached input and output.

_USUAL_RATIOS = (1, 0.1, 4)
# The lines before decide the prices. Where their tokens never vary, those after decide, and then the usual ratios.
_WEIGHT_AFTER, _WEIGHT_OF_RATIOS = 1e-4, 1e-8
_PRODUCT_PLACES = ((0, 1, 2), (1, 3, 4), (2, 4, 5))
_ROUNDING = 1e-3  # of a step's spend. A part below it comes from the fit, and not from a change.


@dataclass
class _Use:
    """Calls of one model, or of several, for the average member of a group."""

    calls: float = 0
    uncached: float = 0
    cached: float = 0
    output: float = 0
    usd: float = 0

    def add(self, other: "_Use", weight: float = 1) -> "_Use":
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + weight * value)
        return self

    @property
    def tokens(self) -> Vector:
        return self.uncached, self.cached, self.output

    @property
    def input(self) -> float:
        return self.uncached + self.cached

    @property
    def hit_rate(self) -> float:
        return self.cached / self.input if self.input else 0.0


_Step = dict[str | None, _Use]  # by model


def spend_terms(cells: Sequence[Cell]) -> tuple[Terms, dict[Term, tuple[float, float]]]:
    """The parts of the change, and the cache's hit rates before and after for each step."""
    prices = _fitted_prices(cells)
    terms: Terms = defaultdict(float)
    totals: defaultdict[Term, tuple[_Use, _Use]] = defaultdict(lambda: (_Use(), _Use()))
    for cell in cells:
        steps: defaultdict[tuple[str, str], tuple[_Step, _Step]] = defaultdict(lambda: ({}, {}))
        for row, weight in cell.signed():
            application, usd = row["application"], weight * row["usd"]
            if row["kind"] is None:
                terms[Term(application, "tools")] -= weight * row["passed_on_usd"]
                terms[Term(application, "untraced")] += usd + weight * row["passed_on_usd"]
                continue
            terms[Term(application, "untraced")] -= usd
            if row["kind"] == "model":
                use = _Use(row["calls"], row["tokens"][0], row["tokens"][1], row["tokens"][2], row["usd"])
                steps[application, row["step"]][weight > 0].setdefault(row["model"], _Use()).add(use, abs(weight))
                totals[Term(application, "cache", row["step"])][weight > 0].add(use, abs(weight))
            else:
                terms[Term(application, "tools", row["step"] if row["kind"] == "tool" else None)] += usd
        for (application, step), (old, new) in steps.items():
            for kind, usd in _step_parts(old, new, prices).items():
                terms[Term(application, kind, step)] += usd
    return terms, {term: (round(old.hit_rate, 6), round(new.hit_rate, 6)) for term, (old, new) in totals.items()}


def _step_parts(olds: _Step, news: _Step, fitted: Mapping[str | None, Vector]) -> dict[str, float]:
    """Splits one step's change in spend by kind.

    It changes the calls, the tokens, the cache hits and the prices one after another, and notes what each move costs.
    """
    old, new = _total(olds.values()), _total(news.values())
    if not (old.calls and new.calls):
        return {"calls": new.usd - old.usd}
    prices = {model: _scaled(fitted[model], use) for model, use in olds.items()}
    growth = new.calls / old.calls
    parts = {"calls": old.usd * (growth - 1), "inputTokens": 0.0, "outputTokens": 0.0, "cache": 0.0, "price": 0.0}
    for model, was in olds.items():
        uncached, cached, output = prices[model]
        length = new.input / new.calls / (old.input / old.calls) if old.input else 1
        # A longer prompt may or may not lengthen what is cached. Only hits outside that range are the cache's doing.
        low, high = sorted((was.hit_rate, min(was.hit_rate / length, 1) if length else was.hit_rate))
        now = news.get(model)
        usual_rate = min(max(now.hit_rate, low), high) if now else was.hit_rate
        input_usd = was.input * length * (uncached - usual_rate * (uncached - cached))
        parts["inputTokens"] += growth * (input_usd - was.uncached * uncached - was.cached * cached)
        if old.output:
            parts["outputTokens"] += was.output * output * (new.output / old.output - growth)
        if now:
            parts["cache"] += now.input * (usual_rate - now.hit_rate) * (uncached - cached)
            parts["price"] += (
                now.usd - _dot(now.tokens, prices[model]) - (was.usd - _dot(was.tokens, prices[model])) * growth
            )
    rest = "price" if len(olds.keys() | news.keys()) == 1 else "model"
    parts[rest] = parts.get(rest, 0) + new.usd - old.usd - sum(parts.values())
    largest = max(parts, key=lambda kind: abs(parts[kind]))
    for kind in [each for each in parts if each != largest and abs(parts[each]) < _ROUNDING * abs(parts[largest])]:
        parts[largest] += parts.pop(kind)
    return parts


def _total(uses: Iterable[_Use]) -> _Use:
    total = _Use()
    for each in uses:
        total.add(each)
    return total


def _dot(left: Vector, right: Vector) -> float:
    return sum(one * other for one, other in zip(left, right, strict=True))


def _scaled(prices: Vector, use: _Use) -> Vector:
    """Scales the three prices by one factor, so that the tokens of `use` cost exactly what they did."""
    usd = _dot(prices, use.tokens)
    return [each * use.usd / usd if usd else 0 for each in prices]


def _fitted_prices(cells: Iterable[Cell]) -> dict[str | None, Vector]:
    """Estimates each model's three prices from its cost lines. Only their ratios are used."""
    rows: defaultdict[str | None, list[tuple[Row, float]]] = defaultdict(list)
    for cell in cells:
        for row, weight in cell.signed():
            if row["kind"] == "model":
                rows[row["model"]].append((row, _WEIGHT_AFTER if weight > 0 else 1))
    return {
        model: _least_squares([sum(weight * row["products"][place] for row, weight in own) for place in range(9)])
        for model, own in rows.items()
    }


def _least_squares(products: Sequence[float]) -> Vector:
    """The best-fitting prices that are not negative. There are only three, so every choice of zeros is tried."""
    matrix, targets = [[products[place] for place in row] for row in _PRODUCT_PLACES], list(products[6:])
    size = _dot([_dot(row, _USUAL_RATIOS) for row in matrix], _USUAL_RATIOS)
    if size <= 0:
        return _USUAL_RATIOS
    scale, pull = _dot(targets, _USUAL_RATIOS) / size, _WEIGHT_OF_RATIOS * size
    for index, ratio in enumerate(_USUAL_RATIOS):
        matrix[index][index] += pull
        targets[index] += pull * scale * ratio
    choices = (free for count in (3, 2, 1) for free in itertools.combinations(range(3), count))
    solutions = [each for each in (_solved(matrix, targets, free) for free in choices) if min(each) >= 0]
    return max(solutions, key=lambda each: _dot(each, targets), default=_USUAL_RATIOS)


def _solved(matrix: Sequence[Vector], targets: Vector, free: Sequence[int]) -> Vector:
    """Gauss-Jordan elimination, with the unknowns that are not `free` held at zero."""
    rows = {index: [*matrix[index], targets[index]] for index in free}
    for pivot in free:
        rows[pivot] = [each / rows[pivot][pivot] for each in rows[pivot]]
        for other in (each for each in free if each != pivot):
            rows[other] = [own - rows[other][pivot] * its for own, its in zip(rows[other], rows[pivot], strict=True)]
    return [rows[index][3] if index in rows else 0.0 for index in range(3)]
