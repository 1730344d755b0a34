-- The units again, in groups of their own: one for each of $slices that they are in, and one for those in none.
-- $slices has a row for each condition. The new number is ten times the old, plus the slice's place from 1, or plus 0.
-- The whole group comes once more, with plus 9.
with conditions as materialized (
    select unnest(
        $slices::json::struct(number int, place int, size int, application varchar, key varchar, value varchar)[],
        recursive := true
    )
),

wanted as (
    select
        whole.number,
        whole.node_id,
        whole.request_id,
        conditions.place,
        conditions.size,
        conditions.application,
        conditions.key in ('model', 'prompt') as may_repeat,
        chr(30) || conditions.key || chr(31) as key_text,
        key_text || conditions.value || chr(30) as pair
    from whole
    inner join conditions on whole.number = conditions.number
),

held as (
    select
        wanted.number,
        wanted.node_id,
        wanted.place
    from dimensions
    inner join wanted on dimensions.request_id = wanted.request_id
    group by wanted.number, wanted.node_id, wanted.place, wanted.size
    having count(distinct hash(wanted.application, wanted.pair)) filter (
        where case
            when not coalesce(dimensions.application = wanted.application, dimensions.node_id = wanted.node_id)
                then false
            when wanted.may_repeat then contains(dimensions.pairs, wanted.pair)
            else nullif(instr(dimensions.pairs, wanted.pair), 0) = instr(dimensions.pairs, wanted.key_text)
        end
    ) = wanted.size
)

select whole.* replace (10 * whole.number + coalesce(held.place, 0) as number)
from whole
left join held on whole.number = held.number and whole.node_id = held.node_id
union all
select whole.* replace (10 * whole.number + 9 as number)
from whole
