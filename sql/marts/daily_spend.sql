-- One row per application and UTC day on which one of its executions started.
select
    application,
    make_timestamp(epoch_us(started_at))::date as day,  -- far quicker than a cast through the calendar
    count(*) as executions,
    sum(spend_usd) as spend_usd
from staging.executions
group by all
