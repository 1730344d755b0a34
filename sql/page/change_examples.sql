-- For each change, a request in which its application shows the new level: the newest that failed, the one nearest to
-- the new duration or spend, or the last before its traffic stopped.
with changes as (
    select unnest(from_json(
        $changes,
        '[{"anchor": "text", "application": "text", "figure": "text", "value": "double",
           "since": "timestamptz", "until": "timestamptz"}]'
    ), recursive := true)
),

fits as (
    select
        changes.anchor,
        members.request_id,
        case changes.figure
            when 'p95DurationMs' then abs(members.duration_ms - changes.value)
            when 'spendPerExecutionUsd' then abs(members.own_spend_usd::double - changes.value)
            when 'dependencyP95Ms' then -members.duration_ms
            when 'failureRate' then if(members.status = 'failed', -epoch_ms(members.started_at), null)
            else -epoch_ms(members.started_at)
        end as distance,
        members.tenant_id,
        members.execution_id
    from marts.own_spend as members
    inner join changes on members.application = changes.application
    where if(
        changes.figure = 'traffic',
        members.started_at <= changes.since,
        members.started_at >= changes.since and members.started_at < coalesce(changes.until, 'infinity')
    )
)

select
    anchor,
    min_by(request_id, (distance, execution_id, tenant_id)) as request_id
from fits
where distance is not null
group by anchor
