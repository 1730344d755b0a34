-- Own spend in all (the first row), and by application, day, both, team and entry. The dearest come first.
-- A record whose caller is absent may be inside an unmatched bill: the overlap is at most the smaller of the two sums.
with cells as (
    select * from facts.daily_entries
    where $applications is null or application in (select unnest($applications::json::varchar[]))
),

sums as (
    select
        application,
        team,
        day::varchar as day_text,
        entry_application,
        entry,
        coalesce(sum(executions), 0) as executions,
        coalesce(sum(unpriced_calls), 0) as unpriced_calls,
        coalesce(sum(usd), 0) as usd,
        coalesce(sum(passed_on_usd), 0) as passed_on_usd,
        coalesce(sum(orphans_usd), 0) as orphans_usd,
        grouping(application, team, day, entry) = 15 as is_total
    from cells
    left join given.teams using (application)
    group by grouping sets ((), (application), (day), (application, day), (team), (entry_application, entry))
),

traced as (
    select
        coalesce(sum(usd) filter (where kind = 'model'), 0) as models_usd,
        coalesce(sum(usd) filter (where kind = 'tool'), 0) as tools_usd,
        coalesce(sum(usd) filter (where kind = 'bill'), 0) as bills_usd
    from staging.cost_sums
    where $applications is null or application in (select unnest($applications::json::varchar[]))
)

select
    sums.application,
    sums.team,
    sums.day_text as day,
    sums.entry_application,
    sums.entry,
    sums.executions,
    sums.unpriced_calls,
    sums.usd::double as usd,
    if(
        sums.is_total,
        {
            'models_usd': traced.models_usd::double,
            'tools_usd': traced.tools_usd::double,
            'unmatched_bills_usd': (traced.bills_usd - sums.passed_on_usd)::double,
            'untraced_usd':
            (sums.usd + sums.passed_on_usd - traced.models_usd - traced.tools_usd - traced.bills_usd)::double,
            'possible_overlap_usd': greatest(least(traced.bills_usd - sums.passed_on_usd, sums.orphans_usd), 0)::double
        },
        null
    ) as parts
from sums
cross join traced
order by
    sums.is_total desc, sums.usd desc, application asc, team asc, day asc, entry asc, entry_application asc
