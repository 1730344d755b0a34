-- The units again, in groups of their own: one for each of $slices that they are in, and one for those that are in none.
-- $slices has a row for each condition. The new number is ten times the old, plus the slice's place from 1, or plus 0.
with conditions as (
    select unnest(
        $slices::json::struct(number int, place int, size int, application varchar, key varchar, value varchar)[],
        recursive := true
    )
),

held as (
    select
        whole.number,
        whole.node_id,
        conditions.place
    from dimensions
    inner join whole on dimensions.request_id = whole.request_id
    inner join conditions on whole.number = conditions.number
    where
        if(conditions.application is null, dimensions.node_id = whole.node_id, dimensions.application = conditions.application)
        and case
            when conditions.key in ('model', 'prompt')
                then contains(dimensions.pairs, chr(30) || conditions.key || chr(31) || conditions.value || chr(30))
            else split_part(split_part(dimensions.pairs, chr(30) || conditions.key || chr(31), 2), chr(30), 1)
                = conditions.value
        end
    group by whole.number, whole.node_id, conditions.place, conditions.size
    having count(distinct (conditions.application, conditions.key, conditions.value)) = conditions.size
)

select whole.* replace (10 * whole.number + coalesce(held.place, 0) as number)
from whole
left join held on whole.number = held.number and whole.node_id = held.node_id
