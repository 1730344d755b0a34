-- One row per application with the requests whose root it has, and those of them that nobody is known to have called.
select
    application,
    count(*) as requests,
    count(*) filter (where origin_application is null) as from_outside
from marts.own_spend
where is_request
group by application
order by from_outside desc, application asc
