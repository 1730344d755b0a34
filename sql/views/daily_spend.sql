-- One row per application and UTC day on which one of its root executions started. A caller's spend may hold its
-- receivers' as well, so a sum over several applications can count money twice.
-- key: application, day
--   application
--   day
--   executions
--   spend_usd decimal(38, 12): The sum of their spend.
select * from marts.daily_spend
order by application, day
