-- One row per group and workflow, with its size, its total, and the sum of its squared distances from its own mean.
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
