-- One row per application in which requests start: their number, and how many of them have no known caller.
select
    application,
    sum(requests)::bigint as requests,
    sum(requests - orphans)::bigint as from_outside
from facts.daily_entries
where daily_entries.requests > 0
group by application
order by from_outside desc, application asc
