-- One page of the listed trees.
select root_id
from marts.trees
where is_listed
order by
    case $sort
        when 'failed' then has_failure::int
        when 'newest' then epoch_ms(started_at)
        when 'spend' then spend_usd::double
        when 'duration' then duration_ms
    end desc nulls last,
    started_at asc,
    execution_id asc,
    application asc,
    tenant_id asc
limit $most offset $skipped
