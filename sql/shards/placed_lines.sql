-- materialized
-- One row per record or span that a history would store, with the number of its file and its line there.
select
    activity.node_id,
    activity.started_at,
    activity.active_at,
    segments.file_number,
    segments.lines_before + activity.line as line
from shards.activity as activity
inner join given.segments as segments on activity.part = segments.part and activity.piece = segments.piece
