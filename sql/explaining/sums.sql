-- One row per group and workflow, with its size, its total, and the sum of its squared distances from its own mean.
-- Each row also has its group's `clusters`, once for conversations and once for requests: the sum over those of their
-- squared total distance, and of their squared size. If members of one cluster are alike, the first is large.
with workflows as materialized (
    select
        number,
        application,
        workflow,
        count(*) as size,
        sum(value) as total,
        var_pop(value) * count(*) as squares,
        count(*) filter (where is_unpriced) as unpriced
    from units
    group by all
),

clusters as (
    select
        units.number,
        grouping(units.request_id) as kind,
        sum(units.value - workflows.total / workflows.size) as distance,
        count(*) as size
    from units
    inner join facts.measures as measures on units.node_id = measures.node_id
    inner join workflows
        on
            units.number = workflows.number
            and units.application = workflows.application and units.workflow = workflows.workflow
    group by grouping sets ((units.number, measures.conversation), (units.number, units.request_id))
),

by_kind as (
    select
        number,
        kind,
        [sum(distance * distance), sum(size::double * size)] as sums
    from clusters
    group by number, kind
),

by_group as (
    select
        number,
        list(sums order by kind) as clusters
    from by_kind
    group by number
)

select
    workflows.*,
    by_group.clusters
from workflows
inner join by_group on workflows.number = by_group.number
