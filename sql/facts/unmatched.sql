-- materialized
-- One row per root execution of a request that `--where` does not keep. A condition holds if the request's root has the
-- key and the value, or for APPLICATION:KEY if any of its executions in that application has. Of the conditions with
-- `=` on one key, one must hold. Of those with `!=`, none may.
with asked as (
    select
        dimensions.request_id,
        conditions.key as typed_key,
        conditions.is_negated,
        concat(chr(30) || 'team' || chr(31) || teams.team, dimensions.pairs) as all_pairs,
        case
            when dimensions.is_request and contains(all_pairs, chr(30) || conditions.key || chr(31)) then conditions.key
            when starts_with(conditions.key, dimensions.application || ':')
                then conditions.key[length(dimensions.application) + 2:]
        end as own_key,
        instr(all_pairs, chr(30) || own_key || chr(31) || conditions.value || chr(30)) as place,
        place > 0 and (own_key in ('model', 'prompt') or place = instr(all_pairs, chr(30) || own_key || chr(31)))
            as holds
    from unfiltered.dimensions as dimensions
    left join given.teams_in_conditions as teams on dimensions.application = teams.application
    cross join given.conditions as conditions
),

held as (
    select
        request_id,
        count(distinct typed_key) filter (where not is_negated) as keys,
        bool_or(is_negated) as is_excluded
    from asked
    where holds
    group by request_id
)

select executions.node_id as record_id
from unfiltered.own_spend as executions
left join held on executions.request_id = held.request_id
where
    held.is_excluded
    or coalesce(held.keys, 0) < (
        select count(distinct wanted.key) from given.conditions as wanted
        where not wanted.is_negated
    )
