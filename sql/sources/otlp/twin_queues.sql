-- materialized
-- The candidates that overlap one of the other side, in stretches that nothing outside overlaps, each with its turn.
with neighboured as (
    select
        *,
        coalesce(max(ended_at) over earlier <= started_at, true) as opens_stretch,
        if(side, max(if(side, null, ended_at)) over earlier, max(if(side, ended_at, null)) over earlier)
            as other_side_ended_at,
        if(side, min(if(side, null, started_at)) over later, min(if(side, started_at, null)) over later)
            as other_side_starts_at
    from otlp.twin_candidates
    window
        earlier as (partition by contest order by started_at, span_id rows between unbounded preceding and 1 preceding),
        later as (partition by contest order by started_at, span_id rows between 1 following and unbounded following)
),

stretched as (
    select
        * exclude (contest, opens_stretch, other_side_ended_at, other_side_starts_at),
        hash(contest, count_if(opens_stretch) over (partition by contest order by started_at, span_id)) as stretch
    from neighboured
    where other_side_ended_at > started_at or other_side_starts_at < ended_at
)

select
    *,
    row_number() over (partition by stretch, side order by started_at, span_id) as turn
from stretched
