-- Those of $values that are the id of a user or a session, or that hold one which is too long to be there by chance.
with ids as (
    select distinct unnest([user_id, thread_id]) as id
    from marts.own_spend
),

asked as (
    select unnest($values::json::varchar[]) as value
)

select distinct asked.value
from ids
cross join asked
where asked.value = ids.id or (length(ids.id) >= 4 and contains(asked.value, ids.id))
