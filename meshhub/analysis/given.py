"""The small tables that Python gives the SQL, as `given.<name>`.

With the flat tables and its own parameters, these are all that a query may depend on: the cache keeps its answer
under them.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from meshhub.analysis.suites import pass_hat_k_by_workflow
from meshhub.common.settings import Settings
from meshhub.formats.contract import Given
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.growing import BEING_WRITTEN_SECONDS
from meshhub.ingest.reading import Reading, Segment
from meshhub.model.declared import Suite
from meshhub.model.observed import LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT


def given_tables(reading: Reading, settings: Settings, suites: Mapping[str, Sequence[Suite]]) -> Given:
    recent_since = datetime.now(UTC) - timedelta(seconds=BEING_WRITTEN_SECONDS)
    return {
        **{name: table for each in SQL_FORMATS for name, table in each.given(settings).items()},
        **application_tables(settings),
        "segments": (dict.fromkeys(Segment._fields, "bigint"), reading.segments),
        "being_written": (
            {"file_number": "bigint", "recent_since": "timestamptz"},
            [(number, recent_since) for number, source in enumerate(reading.sources) if source.is_being_written],
        ),
        "time_window": (
            {"since": "timestamptz", "until": "timestamptz"},
            [(settings.since or "-infinity", settings.until or "infinity")],
        ),
        "tenants": ({"tenant_id": "varchar"}, [(each,) for each in settings.tenants]),
        **_condition_tables(settings),
        "workflow_evals": (
            {"application": "varchar", "workflow": "varchar", "pass_hat_k": "boolean"},
            [(*key, passes) for key, passes in pass_hat_k_by_workflow(suites).items()],
        ),
        "radar_thresholds": (
            {"least_calls": "bigint", "least_stability_percent": "bigint"},
            [(LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT)],
        ),
    }


def _condition_tables(settings: Settings) -> Given:
    """Shards are told of teams only if a condition needs them, so that a change of teams does not redo every shard."""
    needs_teams = any(each.key.rpartition(":")[2] == "team" for each in settings.conditions)
    teams = sorted(settings.config.teams.items()) if needs_teams else []
    return {
        "conditions": (
            {"key": "varchar", "value": "varchar", "is_negated": "boolean"},
            list(map(tuple, settings.conditions)),
        ),
        "teams_in_conditions": ({"application": "varchar", "team": "varchar"}, teams),
    }


def application_tables(settings: Settings) -> Given:
    """The tables that hold names of applications as a user typed them. They are remade if a name is a short one."""
    return {
        "focus": ({"application": "varchar"}, [(each,) for each in settings.focus or ()]),  # empty for all
        "teams": ({"application": "varchar", "team": "varchar"}, sorted(settings.config.teams.items())),
    }
