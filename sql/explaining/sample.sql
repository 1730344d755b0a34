-- A sample of each group, numbered from 0, with a `level` for each member. Failed members and others are drawn apart,
-- so that rare failures are all there. $draws says how many of each to take, and $centres what is usual for a workflow.
-- For a failure rate the level is 0 or 1. For another figure it runs from 0 to 255, and is 128 at the centre.
with draws as (
    select unnest($draws::json::struct(number int, is_binary boolean, others int)[], recursive := true)
),

centres as (
    select unnest(
        $centres::json::struct(number int, application varchar, workflow varchar, centre double, spread double)[],
        recursive := true
    )
),

drawn as (
    select
        units.number,
        draws.is_binary,
        draws.is_binary and units.value = 1 as is_failed,
        min_by(units, units.lot, $most)[:if(is_failed, $most, draws.others)] as members
    from units
    inner join draws on units.number = draws.number
    group by units.number, draws.is_binary, is_failed, draws.others
),

members as (
    select
        is_binary,
        unnest(members, recursive := true)
    from drawn
)

select
    members.number,
    members.node_id,
    members.request_id,
    members.of_requests,
    (row_number() over (partition by members.number order by members.lot) - 1)::int as position,
    greatest(0, least(255, round(case
        when members.is_binary then members.value
        when centres.spread is null then 128 + 24 * ln(greatest(members.value / centres.centre, 0) + 0.05)
        else 128 + 24 * (members.value - centres.centre) / centres.spread
    end)))::int as level
from members
left join centres using (number, application, workflow)
