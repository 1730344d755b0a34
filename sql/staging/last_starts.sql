-- One row per application, version and tenant in the record lines, whatever the window and the narrowing leave of them.
-- Its last start is that before the end of the window, or null.
select
    copies.application,
    copies.application_version,
    copies.tenant_id,
    max(copies.started_at) filter (where copies.started_at < time_window.until) as last_started_at
from staging.copies as copies
cross join given.time_window as time_window
where copies.file_number is not null
group by all
