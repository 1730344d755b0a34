-- The model calls whose cost is not known, for each application that has any.
select
    application,
    sum(unpriced_calls)::bigint as unpriced_calls
from marts.own_spend
where unpriced_calls > 0
group by application
