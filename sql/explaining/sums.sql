-- One row per group and workflow, with its size, its total, and the sum of its squared distances from its own mean.
-- Those are of the members that were drawn. `whole_size` and `whole_total` count each for all that it stands for.
select
    number,
    application,
    workflow,
    count(*) as size,
    sum(value) as total,
    var_pop(value) * count(*) as squares,
    sum(weight)::bigint as whole_size,
    sum(weight * value) as whole_total,
    count(*) filter (where is_unpriced) as unpriced
from units
group by all
