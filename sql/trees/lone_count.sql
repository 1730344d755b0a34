-- The number of requests that stayed in one application: all requests, less those that lone_requests.sql leaves out.
select coalesce(sum(requests), 0)::bigint as requests
from (
    select
        application,
        requests
    from facts.daily_entries
    union all
    select
        application,
        -1 as requests
    from staging.trees
    where is_across or origin_application is not null
) as counted
where application in (select focus.application from given.focus as focus) or not exists (select 1 from given.focus)
