-- One row per record line, with its place among the inputs.
select
    records.* exclude (part, piece, line),
    segments.file_number,
    segments.lines_before + records.line as line_number,
    epoch_ms(records.ended_at) - epoch_ms(records.started_at) as duration_ms,
    records.started_at >= time_window.since and records.started_at < time_window.until as is_in_window
from flat.records as records
inner join given.segments as segments on records.part = segments.part and records.piece = segments.piece
cross join given.time_window as time_window
