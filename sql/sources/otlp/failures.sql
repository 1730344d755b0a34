-- materialized
-- One row per failed span, with the error at the end of its path: down to the failed span below it that ended last
-- and was not handled, and so on. A span has one such at most, so paths never share a span. path_id is a path's top.
with recursive next_steps as materialized (
    select
        node_id,
        above_id
    from otlp.failed_spans
    where above_id is not null and not is_handled
    qualify row_number() over (partition by above_id order by ended_at desc, span_id asc) = 1
),

paths (node_id, path_id) as (
    select
        node_id,
        node_id as path_id
    from otlp.failed_spans
    anti join next_steps using (node_id)
    union all
    select
        next_steps.node_id,
        paths.path_id
    from paths
    inner join next_steps on paths.node_id = next_steps.above_id
)

select
    failed.node_id,
    failed.start_id,
    failed.depth,
    failed.is_handled,
    paths.path_id,
    row_number() over upwards = 1 as is_last,
    coalesce(
        first_value(failed.error_type ignore nulls) over upwards,
        first_value(failed.status_code ignore nulls) over upwards
    ) as code,
    first_value(failed.error_message ignore nulls) over upwards as message,
    first_value(failed.component ignore nulls) over upwards as component
from otlp.failed_spans as failed
inner join paths on failed.node_id = paths.node_id
window upwards as (partition by paths.path_id order by failed.depth desc)
