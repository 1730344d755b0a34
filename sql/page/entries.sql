-- One row per application: the number of requests that start in it, and how many of those have no known caller.
select
    application,
    count(*) as requests,
    count(*) filter (where origin_application is null) as from_outside
from marts.own_spend
where is_request
group by application
order by from_outside desc, application asc
