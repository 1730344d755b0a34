-- One row per report, likeness that it shares with a report of another scope in its execution, and that other scope.
-- A likeness is a response id or the token counts. `contest` is the same for the reports that may pair with each other.
with mixed as (
    select start_id
    from otlp.reports
    group by start_id
    having min(scope_hash) != max(scope_hash)
),

likenesses as materialized (
    select
        reports.node_id,
        reports.span_id,
        reports.scope_hash,
        reports.below_agent,
        reports.started_at,
        greatest(reports.ended_at, reports.started_at + interval 1 microsecond) as ended_at,
        unnest([true, false]) as is_by_id,
        unnest([
            if(reports.response_hash is null, null, hash(reports.start_id, reports.response_hash)),
            hash(reports.start_id, reports.input_tokens, reports.output_tokens)
        ]) as likeness
    from otlp.innermost as reports
    semi join mixed on reports.start_id = mixed.start_id
    where not reports.is_agent
),

distinct_scopes as (
    select distinct
        likeness,
        scope_hash
    from likenesses
    where likeness is not null
),

scopes as (
    -- No call is reported by more scopes than this, and without a bound the rows would grow as their square.
    select
        likeness,
        min(scope_hash, 8) as scope_hashes
    from distinct_scopes
    group by likeness
    having count(*) > 1
),

opposed as (
    select
        likenesses.*,
        unnest(scopes.scope_hashes) as other_scope_hash
    from likenesses
    inner join scopes on likenesses.likeness = scopes.likeness
)

select
    * exclude (likeness),
    hash(likeness, least(scope_hash, other_scope_hash), greatest(scope_hash, other_scope_hash)) as contest,
    scope_hash < other_scope_hash as side
from opposed
where scope_hash != other_scope_hash
