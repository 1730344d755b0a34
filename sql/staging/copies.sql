-- One row per record line, with its place among the inputs. file_number is null for a line whose file is no longer an
-- input but shares a part with one that is.
select
    records.* exclude (part, piece, line),
    segments.file_number,
    segments.lines_before + records.line as line_number
from flat.records as records
left join given.segments as segments on records.part = segments.part and records.piece = segments.piece
