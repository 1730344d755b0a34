-- materialized
-- One row per orphan that joins an execution: the only one of its service and trace that encloses it in time.
-- In order of their starts, what encloses a span came before it and ends no sooner, so no two are ever compared.
-- Empty unless: from otlp.links where is_orphan and not is_start
-- Columns: node_id bigint, host_id bigint
with traces as (
    select spans.trace_low
    from otlp.sent_spans as spans
    semi join otlp.links as links on spans.node_id = links.node_id and links.is_orphan and not links.is_start
),

in_traces as (
    select *
    from otlp.sent_spans
    semi join traces using (trace_low)
),

heads as (
    select
        spans.node_id,
        spans.trace_high,
        spans.trace_low,
        spans.span_id,
        (spans.service, spans.service_namespace) as service,
        spans.started_at,
        coalesce(spans.ended_at, spans.started_at) as ended_at,
        links.is_start
    from otlp.links as links
    inner join in_traces as spans on links.node_id = spans.node_id
    where links.is_start or links.is_orphan
),

ordered as (
    select
        *,
        row_number() over earlier as turn,
        -- An orphan that nothing encloses starts an execution, which others may join.
        is_start or coalesce(max(ended_at) over earlier < ended_at, true) as is_host
    from heads
    window
        earlier as (
            partition by trace_high, trace_low, service
            order by started_at asc, ended_at desc, is_start desc, span_id asc
            rows between unbounded preceding and 1 preceding
        )
),

with_hosts as (
    select
        node_id,
        ended_at,
        is_host,
        max(if(is_host, ended_at, null), 2) over earlier as latest_ends,
        arg_max(node_id, if(is_host, ended_at, null)) over earlier as host_id
    from ordered
    window earlier as (partition by trace_high, trace_low, service order by turn rows unbounded preceding)
)

select
    node_id,
    host_id
from with_hosts
where not is_host and coalesce(latest_ends[2] < ended_at, true)
