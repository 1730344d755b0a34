-- One row per application and UTC day on which one of its root executions started. Sum own_spend_usd to get the bill.
-- spend_usd may also hold what the application's receivers spent, so its sum over applications can count money twice.
-- key: application, day
--   application
--   day
--   executions
--   spend_usd decimal(38, 12): What their records say that they spent, with the bills of receivers. Do not add it up
--       over applications.
--   own_spend_usd decimal(38, 12): What they spent themselves. It adds up, over any rows, to what those cost.
with own as (
    select
        application,
        day,
        sum(own_spend_usd) as own_spend_usd
    from marts.own_spend
    group by application, day
)

select
    days.*,
    own.own_spend_usd
from marts.daily_spend as days
inner join own on days.application = own.application and days.day = own.day
order by days.application, days.day
