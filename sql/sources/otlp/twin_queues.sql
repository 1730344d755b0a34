-- materialized
-- The candidates in stretches that nothing outside overlaps, each with its turn among those of its side.
with opened as (
    select
        *,
        coalesce(max(ended_at) over earlier <= started_at, true) as opens_stretch
    from otlp.twin_candidates
    window
        earlier as (partition by contest order by started_at, span_id rows between unbounded preceding and 1 preceding)
),

stretched as (
    select
        * exclude (contest, opens_stretch),
        hash(contest, count_if(opens_stretch) over (partition by contest order by started_at, span_id)) as stretch
    from opened
)

select
    *,
    row_number() over (partition by stretch, side order by started_at, span_id) as turn
from stretched
