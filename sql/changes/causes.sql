-- The root causes of the failed executions in each of $periods, a JSON list of {application, from_ms, until_ms}.
with periods as (
    select
        unnest(given, recursive := true),
        generate_subscripts(given, 1) as number
    from (select $periods::json::struct(application varchar, from_ms bigint, until_ms bigint)[] as given)
)

select
    periods.number,
    failures.cause_application as application,
    failures.cause_code as code,
    count(*) as executions,
    epoch_ms(min(failures.started_at)) as first_ms
from marts.failures as failures
inner join periods
    on
        failures.application = periods.application
        and epoch_ms(failures.started_at) >= periods.from_ms and epoch_ms(failures.started_at) < periods.until_ms
group by all
order by all
