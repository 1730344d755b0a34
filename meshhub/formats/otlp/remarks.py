"""Words the warnings about traces that can only be given once the spans of all files are together."""

import json
from collections.abc import Iterator, Sequence

from meshhub.common.errors import UsageError
from meshhub.common.settings import Settings
from meshhub.common.text import counted, did_you_mean, format_percent
from meshhub.formats.contract import Queries, Remarks

_NAMES_LISTED = 10
# The words in an unknown key that suggest what it counts. The first figure that one of them fits is proposed.
_HINTS = {
    "cache-write-tokens": ("cache_write", "cachewrite", "creation"),
    "cache-read-tokens": ("cache",),
    "total-tokens": ("total",),
    "output-tokens": ("out", "completion", "response"),
    "input-tokens": ("",),
}


def remarks_on_spans(queries: Queries, settings: Settings) -> Remarks:
    """Raises a `UsageError` if no span is of the environment that was asked for."""
    warnings = list(_of_environments(queries, settings))
    [(orphans, adopted, cycles, in_flight, housekeeping)] = queries.tuples("sources/otlp/loose_ends")
    if orphans:
        warnings.append(
            f"{counted(orphans, 'span')} with a missing parent, which is not in the inputs: {adopted:,} joined the"
            f" enclosing execution, and {orphans - adopted:,} started one with no caller"
        )
    if cycles:
        warnings.append(f"{counted(cycles, 'cycle')} among the parents of spans, cut at the earliest span")
    if shares := sampled_shares(queries):
        named = _listed([f"{name} ({format_percent(share)})" for name, share in shares.items()])
        warnings.append(f"only a sample of the traces was kept, in {named}: counts and spend are those of the sample")
    if proxies := settings.config.pass_through:
        services = {name for (name,) in queries.tuples("sources/otlp/service_names") if name}
        warnings += [
            f"{settings.config.file}: [applications.{name}] is marked pass-through, but no span is of that service"
            + did_you_mean(name, services)
            for name in proxies
            if name not in services
        ]
    unread = queries.tuples("sources/otlp/unread_keys")
    warnings += [_of_unread_usage(*row) for row in unread[:_NAMES_LISTED]]
    if rest := unread[_NAMES_LISTED:]:
        calls = counted(sum(calls for _, _, calls, _ in rest), "more model call")
        warnings.append(f"the usage of {calls} was not read either, in other services or scopes")
    return Remarks(warnings, in_flight, housekeeping)


def sampled_shares(queries: Queries) -> dict[str, float]:
    return dict(queries.tuples("sources/otlp/sampled"))


def _of_environments(queries: Queries, settings: Settings) -> Iterator[str]:
    chosen = settings.environment
    environments = [name for (name,) in queries.tuples("sources/otlp/environments")]
    listed = _listed(environments)
    if chosen is not None and chosen not in environments:
        known = f"they name {listed}" if listed else "none has a deployment.environment.name"
        problem = f"--environment {chosen!r} matches no span{did_you_mean(chosen, environments)}: {known}"
        raise UsageError("usage.option-value", problem)
    is_told_apart = any(each.key.rpartition(":")[2] == "environment" for each in settings.conditions)
    if chosen is None and len(environments) > 1 and not is_told_apart:
        yield f"spans of {len(environments)} environments count together ({listed}): --environment picks one"


def _of_unread_usage(service: str, scope: str | None, calls: int, keys: Sequence[str]) -> str:
    whose = f"{service} (scope {scope})" if scope else service
    problem = f"{counted(calls, 'model call')} of {whose} unpriced"
    if not keys:
        return f"{problem}: a model is named, and no usage; if it is under other keys, name them in --config, in [keys]"
    proposed: dict[str, str] = {}
    for key in keys:
        figure = next(name for name, words in _HINTS.items() if any(word in key.lower() for word in words))
        proposed.setdefault(figure, key)
    lines = [f"{name} = {json.dumps(proposed[name])}" for name in reversed(_HINTS) if name in proposed]
    setting = f"under [keys] in --config, such as {', '.join(lines)}"
    return f"{problem}, with usage under keys that are not read ({_listed(keys)}): name them {setting}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMES_LISTED]) + (" and more" if names[_NAMES_LISTED:] else "")
