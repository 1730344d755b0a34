-- When each version of an application last started. What runs does not depend on the tenant or on how far back the
-- limits look, so only the end of the window applies.
select
    copies.application,
    copies.application_version,
    max(copies.started_at) as last_started_at
from staging.copies as copies
cross join given.time_window as time_window
where
    copies.file_number is not null
    and copies.application_version is not null
    and copies.started_at < time_window.until
group by all
order by all
