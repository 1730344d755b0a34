-- When each version of an application last started. What runs does not depend on the tenant or on how far back the
-- limits look, so only the end of the window applies.
select
    application,
    application_version,
    max(last_started_at) as last_started_at
from staging.last_starts
where
    application_version is not null
    and last_started_at < (select time_window.until from given.time_window as time_window)
group by all
order by all
