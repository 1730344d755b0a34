"""What the gate is asked, by the command line or the library. It is read first, so that a mistake costs no load."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from meshhub.common.config import Config
from meshhub.common.errors import UsageError
from meshhub.common.nearest import did_you_mean
from meshhub.gate.candidates import Candidate, read_candidates
from meshhub.gate.deployed import stated_versions
from meshhub.gate.measures import MEASURES
from meshhub.gate.policy import Policy
from meshhub.gate.policy_file import policy_of


class Request(NamedTuple):
    policy: Policy
    candidates: list[Candidate]
    warnings: list[str]
    deployed: dict[str, list[str]]  # versions, by application
    canaries: dict[str, list[str]]  # likewise


def read_request(
    config: Config,
    flags: Mapping[str, str | None],
    candidate_paths: Sequence[str],
    deployed: Sequence[str],
    canaries: Sequence[str] = (),
) -> Request:
    policy = policy_of(config)
    is_idle = config.file and policy.is_empty and config.is_only_for_the_gate
    warnings = [f"{policy.file}: sets no limit and accepts nothing"] if is_idle else []
    policy = policy.with_flags(flags)
    candidates = read_candidates(candidate_paths)
    warnings += [warning for each in candidates for warning in each.warnings]
    return Request(
        policy, candidates, warnings, stated_versions("--deployed", deployed), stated_versions("--canary", canaries)
    )


def flags_of(keywords: Mapping[str, object]) -> dict[str, str | None]:
    """The library's limits, such as `max_p95`, as the command line's."""
    known = {name.replace("-", "_"): name for name in MEASURES}
    for keyword in keywords:
        if keyword not in known:
            raise UsageError("usage.unknown-option", f"there is no limit {keyword}{did_you_mean(keyword, known)}")
    return {known[keyword]: None if value is None else str(value) for keyword, value in keywords.items()}
