-- materialized
-- One row per record line that started outside the window, belongs to a tenant that was not asked for, or is no input.
select
    copies.node_id,
    copies.file_number is not null as is_input
from staging.copies as copies
cross join given.time_window as time_window
where
    copies.file_number is null
    or copies.started_at < time_window.since
    or copies.started_at >= time_window.until
    or (exists (select 1 from given.tenants) and copies.tenant_id not in (select tenant_id from given.tenants))
