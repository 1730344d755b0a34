-- One page of the listed trees.
select trees.root_id
from marts.trees as trees
where trees.is_listed
order by
    case $sort
        when 'failed' then trees.has_failure::int
        when 'newest' then epoch_ms(trees.started_at)
        when 'spend' then trees.total_spend_usd::double
        when 'duration' then trees.duration_ms
    end desc nulls last,
    trees.started_at asc,
    trees.execution_id asc,
    trees.application asc,
    trees.tenant_id asc
limit $most offset $skipped
