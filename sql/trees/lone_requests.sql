-- The requests that stayed in one application and that the page prefers: the newest failed, the slowest, the costliest.
with lone as (
    select
        node_id,
        status,
        duration_ms,
        own_spend_usd,
        (epoch_ms(started_at), execution_id, application, tenant_id) as age
    from marts.own_spend
    anti join staging.trees as trees
        on node_id = trees.root_id and (trees.is_across or trees.origin_application is not null)
    where
        is_request
        and (application in (select application from given.focus) or not exists (select 1 from given.focus))
)

select
    coalesce(max_by(node_id, age, $most) filter (where status = 'failed'), []) as failed,
    max_by(node_id, (coalesce(duration_ms, 0), age), $most) as slowest,
    max_by(node_id, (own_spend_usd, age), $most) as costliest
from lone
