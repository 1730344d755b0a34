-- One row per record line, with its place among the inputs. file_number is null for a line whose file is no longer an
-- input but shares a part with one that is.
with places as (
    -- Each piece is there once. Grouping tells DuckDB so, and it drops the join from queries that ask for no place.
    select
        part,
        piece,
        min(file_number) as file_number,
        min(lines_before) as lines_before
    from given.segments
    group by part, piece
)

select
    records.* exclude (part, piece, line),
    places.file_number,
    places.lines_before + records.line as line_number
from flat.records as records
left join places on records.part = places.part and records.piece = places.piece
