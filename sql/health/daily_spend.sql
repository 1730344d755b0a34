select
    application,
    day::varchar as day,
    spend_usd::double as usd
from marts.daily_spend
order by application, day
