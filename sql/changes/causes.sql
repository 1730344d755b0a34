-- The root causes of the failed executions in each of $periods, a JSON list of
-- {number, application, dependency, from_ms, until_ms}.
with periods as (
    select unnest(
        $periods::json::struct(number int, application varchar, dependency varchar, from_ms bigint, until_ms bigint)[],
        recursive := true
    )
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
