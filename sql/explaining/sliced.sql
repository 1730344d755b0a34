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
    select distinct
        chr(30) || key || chr(31) as key_text,
        key_text || value || chr(30) as pair,
        key in ('model', 'prompt') as may_repeat
    from conditions
),

-- Each execution's text is searched once for a pair, however many groups it is in.
found as (
    select
        dimensions.node_id,
        dimensions.request_id,
        dimensions.application,
        wanted.pair
    from dimensions
    inner join wanted
        on case
            when not contains(dimensions.pairs, wanted.pair) then false
            else wanted.may_repeat or instr(dimensions.pairs, wanted.pair) = instr(dimensions.pairs, wanted.key_text)
        end
),

held as (
    select
        whole.number,
        whole.node_id,
        conditions.place
    from found
    inner join conditions on found.pair = chr(30) || conditions.key || chr(31) || conditions.value || chr(30)
    inner join whole on found.request_id = whole.request_id and conditions.number = whole.number
    where if(conditions.application is null, found.node_id = whole.node_id, found.application = conditions.application)
    group by whole.number, whole.node_id, conditions.place, conditions.size
    having count(distinct concat(conditions.application, found.pair)) = conditions.size
)

select whole.* replace (10 * whole.number + coalesce(held.place, 0) as number)
from whole
left join held on whole.number = held.number and whole.node_id = held.node_id
union all
select whole.* replace (10 * whole.number + 9 as number)
from whole
