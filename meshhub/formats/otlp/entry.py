"""OpenTelemetry traces, as they are entered in the list of formats."""

from meshhub.common.settings import Settings
from meshhub.common.span_settings import pattern_of
from meshhub.formats.contract import ByShard, Given, Recognition, SqlFormat
from meshhub.formats.otlp import housekeeping, prices, raw, recognition, remarks
from meshhub.formats.otlp.left_out import LEFT_OUT
from meshhub.formats.otlp.span_shape import TRACES_KIND
from meshhub.formats.otlp.spans import spans_format

_TOLD = {**dict.fromkeys(("service", "service_namespace", "peer_host"), "varchar"), "peer_port": "bigint"}


def _given(settings: Settings) -> Given:
    config = settings.config
    return prices.given_prices(config) | {
        "environment": ({"name": "varchar"}, [(settings.environment,)] if settings.environment is not None else []),
        # What other shards saw: a service, or one that answered at an address. One shard alone needs telling nothing.
        "otlp_told": (_TOLD, []),
        "pass_through": ({"application": "varchar"}, [(each,) for each in sorted(config.pass_through)]),
        "housekeeping": ({"routes": "varchar", "hashed": "varchar"}, [housekeeping.patterns(config.spans)]),
        "dropped_attributes": (
            {"pattern": "varchar", "is_any": "boolean"},
            [(pattern_of(config.spans.drop), bool(config.spans.drop))],
        ),
    }


OTLP = SqlFormat(
    name="otlp",
    kind=TRACES_KIND,
    table="spans",
    bytes_a_row=700,
    by_shard=ByShard(
        lessons=("seen_services", "seen_addresses", "asked_peers"),
        facts=(  # They are made in this order, which lets a shard drop its large tables early.
            *("loose_counts", "records", "origins", "steps", "tool_calls", "costs", "errors"),
            *("unread_usage", "outline", "dependency_calls", "sendings"),
        ),
        census=("model_call_counts",),
        details=("counted_spans", "execution_attributes", "spans_to_export"),
    ),
    left_out=LEFT_OUT,
    recognition=Recognition(
        recognition.starts_as_traces,
        recognition.holds_traces,
        recognition.unread_traces,
        recognition.is_one_document,
        recognition.span_times,
    ),
    line_format=lambda config: spans_format(config.spans),
    given=_given,
    provide=prices.provide_listed_prices,
    remarks=remarks.remarks_on_spans,
    shared_names=lambda queries: dict(queries.tuples("sources/otlp/shared_names")),
    sampled=remarks.sampled_shares,
    has_model_calls=lambda queries: queries.tuples("sources/otlp/has_model_calls")[0][0],
    views=("spans", "attributes", "scores", "raw_spans"),
    raw_view="raw_spans",
    rows_in=raw.spans_in,
    payloads_of=raw.payloads_of,
)
