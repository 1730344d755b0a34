"""What is compared, and how the files of `sql/explaining` are run on it.

Each query takes all the groups of one engine at once. The groups of comparison n have the numbers 2n and 2n + 1.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from meshhub.common.sql_files import sql_text
from meshhub.engine.answers import Answer, answer_of
from meshhub.engine.engine import Engine, reading_instead
from meshhub.model.explanations import SCORE_PREFIX, SPEND

Row = dict[str, Any]
Result = TypeVar("Result")
Workflow = tuple[str, str]  # an application, and the name of one of its workflows

_MOST_HALVINGS = 20  # the highest `rarity` in marts.own_spend
_PARAMETER = re.compile(r"\$(\w+)")
_COMMENT = re.compile(r"--.*")


class Group(NamedTuple):
    """The executions of some applications, or with `of_requests` the requests that came in at them.

    Each of `entries` is an application, with one of its workflows or None for all of them. Either every group of a
    query names workflows, or none does. `hours` count from 1970. With `cause`, only the failures with that root cause
    count as failures. `thinning` says how often its failed members, and its others, are halved. What is left of them
    is a sample, which is the same on every run.
    """

    entries: Sequence[tuple[str, str | None]]
    of_requests: bool = False
    from_ms: int = -(2**52)
    until_ms: int = 2**52
    versions: Sequence[str] | None = None
    hours: Sequence[int] | None = None
    cause: Sequence[str | None] | None = None
    thinning: tuple[int, int] = (0, 0)

    @classmethod
    def of(cls, applications: Iterable[str], **fields: Any) -> "Group":
        return cls([(each, None) for each in sorted(applications)], **fields)

    def thinned(self, failed: float, others: float) -> "Group":
        """A sample of this group that keeps at most these shares of its failed members and of its other members."""
        halvings = [min(max(math.ceil(-math.log2(each)), 0), _MOST_HALVINGS) for each in (failed, others)]
        return self._replace(thinning=(halvings[0], halvings[1]))


NOBODY = Group(())


class Comparison(NamedTuple):
    """Two groups to compare on one figure.

    `chance` is the rate of false alarms that is allowed. A figure gets no verdict unless it `is_known`.
    """

    figure: str
    before: Group
    after: Group
    is_lower_better: bool = True
    is_known: bool = True
    chance: float = 0.01


class Engines(NamedTuple):
    """The engines that hold the groups before and after, which differ only when two hubs are compared.

    With `reaching`, only requests that reach one of those applications count.
    """

    before: Engine
    after: Engine
    reaching: Sequence[str] | None = None

    def rows(
        self,
        comparisons: Mapping[int, Comparison],
        steps: Mapping[str, str],
        last: str,
        order: str = "all",
        **parameters: Any,
    ) -> defaultdict[int, list[Row]]:
        """Runs the SQL file `last` with each of `steps` as a named subquery, and returns the rows by group number.

        They are sorted by `order`, so that Python adds them up the same way on every run.
        """
        found: defaultdict[int, list[Row]] = defaultdict(list)
        named = ",\n".join(f"{name} as (\n{text}\n)" for name, text in steps.items())
        query = f"with {named}\nselect * from (\n{text_of(last)}\n) order by {order}"
        wanted = set(_PARAMETER.findall(_COMMENT.sub("", query)))
        sides = [(self.before, (0, 1))] if self.before is self.after else [(self.before, (0,)), (self.after, (1,))]
        for engine, own in sides if comparisons else ():
            given = parameters | _group_parameters(comparisons, own, self.reaching)
            with engine.connection(query) as connection:
                names, rows = answer_of(connection, query, {name: _as_parameter(given[name]) for name in wanted})
            for row in rows:
                found[row[0]].append(dict(zip(names, row, strict=True)))
        return found


def text_of(name: str) -> str:
    return sql_text(f"explaining/{name}")


def units() -> dict[str, str]:
    return {"units": text_of("units")}


def dimensions_of(step: str) -> dict[str, str]:
    """The subqueries that compute marts.dimensions for only the requests in `step`, since doing all is slow."""
    narrowed = {"facts.usages": "usages_described", "facts.attributes": "packed"}
    return {
        "described": f"from marts.own_spend semi join {step} using (request_id)",
        **{
            name: f"from {each} semi join described on record_id = described.node_id" for each, name in narrowed.items()
        },
        "without_teams": reading_instead(sql_text("staging/dimensions"), narrowed | {"marts.own_spend": "described"}),
        "dimensions": reading_instead(sql_text("marts/dimensions"), {"staging.dimensions": "without_teams"}),
    }


def remembered(engine: Engine, question: object, shape: type[Result], work: Callable[[], Result]) -> Result:
    """Keeps a whole result among the engine's cached answers, since the rows that lead to it are far larger."""
    parameters = {"question": question}
    if engine.answers and (known := engine.answers.get("explaining", parameters)):
        return msgspec.msgpack.decode(known.rows[0][0], type=shape)
    result = work()
    if engine.answers:
        engine.answers.put("explaining", parameters, Answer(["result"], [(msgspec.msgpack.encode(result),)]))
    return result


def _group_parameters(
    comparisons: Mapping[int, Comparison], sides: Sequence[int], reaching: Sequence[str] | None
) -> dict[str, Any]:
    groups = [
        (2 * number + side, each.figure, (each.before, each.after)[side])
        for number, each in comparisons.items()
        for side in sides
    ]
    return {
        "groups": [
            {"number": number, "figure": figure, "application": application, "workflow": workflow}
            | {name: getattr(group, name) for name in ("of_requests", "from_ms", "until_ms", "versions", "cause")}
            | {"has_hours": group.hours is not None, "thinning": group.thinning}
            for number, figure, group in groups
            for application, workflow in group.entries
        ],
        "hours": [{"number": number, "hour": hour} for number, _, group in groups for hour in group.hours or ()],
        "has_workflows": any(workflow is not None for _, _, group in groups for _, workflow in group.entries),
        "has_causes": any(group.cause for _, _, group in groups),
        "sums_requests": any(figure == SPEND and group.of_requests for _, figure, group in groups),
        "has_scores": any(figure.startswith(SCORE_PREFIX) for _, figure, _ in groups),
        "reaching": reaching and list(reaching),
    }


def _as_parameter(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, list) else value
