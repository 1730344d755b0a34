-- materialized
-- One row per record in the parts that does not count: an extra copy, one outside the window, or one whose file is no
-- longer an input but shares a part with one that is.
select records.node_id as record_id
from flat.records as records
left join given.segments as segments on records.part = segments.part and records.piece = segments.piece
cross join given.time_window as time_window
where segments.part is null or records.started_at < time_window.since or records.started_at >= time_window.until
union all
select node_id as record_id
from staging.superseded
