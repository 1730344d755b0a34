-- The rows of `sums`, each with its group's `clusters`. Those are two sums over conversations, and the same two over
-- requests: of each one's squared total distance from the mean, and of its squared size. The first is large if the
-- members of one cluster are alike.
with clusters as (
    select
        units.number,
        grouping(units.request_id) as kind,
        sum(units.value - sums.total / sums.size) as distance,
        count(*) as size
    from facts.measures as measures
    inner join units on measures.node_id = units.node_id
    inner join sums
        on units.number = sums.number and units.application = sums.application and units.workflow = sums.workflow
    group by grouping sets ((units.number, measures.conversation), (units.number, units.request_id))
),

by_kind as (
    select
        number,
        kind,
        [sum(distance * distance), sum(size::double * size)] as both_sums
    from clusters
    group by number, kind
),

by_group as (
    select
        number,
        list(both_sums order by kind) as clusters
    from by_kind
    group by number
)

select
    sums.*,
    by_group.clusters
from sums
inner join by_group on sums.number = by_group.number
