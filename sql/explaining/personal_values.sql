-- Those of $values that are the id of a user or a session, or that hold one which is too long to be there by chance.
with asked as (
    select unnest($values::json::varchar[]) as value
),

-- Every piece of a value that could be an id, so that the many ids need only be looked up.
pieces as (
    select
        value,
        value as piece
    from asked
    union
    select
        asked.value,
        asked.value[starts.place:ends.place] as piece
    from asked
    cross join range(1, 101) as starts (place)
    cross join range(1, 101) as ends (place)
    where ends.place between starts.place + 3 and length(asked.value)
)

select pieces.value
from marts.own_spend as executions
inner join pieces on executions.user_id = pieces.piece
union
select pieces.value
from marts.own_spend as executions
inner join pieces on executions.thread_id = pieces.piece
