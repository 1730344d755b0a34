"""The small tables that Python gives the SQL, as `given.<name>`.

With the flat tables and its own parameters, these are all that a query may depend on: the cache keeps its answer
under them.
"""

from collections.abc import Mapping, Sequence

from meshhub.analysis.prices import price_list_stamp
from meshhub.analysis.suites import pass_hat_k_by_workflow
from meshhub.common.config import Price
from meshhub.common.settings import Settings
from meshhub.engine.startup import Given
from meshhub.ingest.reading import Reading, Segment
from meshhub.model.declared import Suite
from meshhub.model.observed import LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT


def given_tables(reading: Reading, settings: Settings, suites: Mapping[str, Sequence[Suite]]) -> Given:
    return {
        "segments": (dict.fromkeys(Segment._fields, "bigint"), reading.segments),
        "time_window": (
            {"since": "timestamptz", "until": "timestamptz"},
            [(settings.since or "-infinity", settings.until or "infinity")],
        ),
        "tenants": ({"tenant_id": "varchar"}, [(each,) for each in settings.tenants]),
        "focus": ({"application": "varchar"}, [(each,) for each in settings.focus or ()]),  # empty for all
        "teams": ({"application": "varchar", "team": "varchar"}, sorted(settings.config.teams.items())),
        "prices": (
            {"model": "varchar"} | {f"{kind}_usd_per_million": "double" for kind in Price._fields},
            [(model, *price) for model, price in sorted(settings.config.prices.items())],
        ),
        "price_list": ({"stamp": "varchar"}, [(price_list_stamp(),)]),
        "environment": ({"name": "varchar"}, [(settings.environment,)] if settings.environment is not None else []),
        "workflow_evals": (
            {"application": "varchar", "workflow": "varchar", "pass_hat_k": "boolean"},
            [(*key, passes) for key, passes in pass_hat_k_by_workflow(suites).items()],
        ),
        "radar_thresholds": (
            {"least_calls": "bigint", "least_stability_percent": "bigint"},
            [(LEAST_CANDIDATE_CALLS, LEAST_CANDIDATE_STABILITY_PERCENT)],
        ),
    }
