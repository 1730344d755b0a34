-- The members of each group, numbered from 0, with a `level` for each. $centres has what is usual for a workflow.
-- For a failure rate the level is 0 or 1. For another figure it runs from 0 to 255, and is 128 at the centre.
with centres as (
    select unnest(
        $centres::json::struct(number int, application varchar, workflow varchar, centre double, spread double)[],
        recursive := true
    )
)

select
    units.number,
    units.node_id,
    units.request_id,
    units.of_requests,
    (row_number() over (partition by units.number order by units.node_id) - 1)::int as position,
    greatest(0, least(255, round(case
        when centres.centre is null then units.value
        when centres.spread is null then 128 + 24 * ln(greatest(units.value / centres.centre, 0) + 0.05)
        else 128 + 24 * (units.value - centres.centre) / centres.spread
    end)))::int as level
from units
left join centres
    on units.number = centres.number and units.application = centres.application and units.workflow = centres.workflow
qualify position <= $last_position
