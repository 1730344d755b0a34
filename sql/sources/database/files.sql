-- materialized
-- One row per name of a file that gave an export any of its rows.
with pieces as (
    select
        records.part,
        records.piece
    from loaded.records as records
    semi join database.numbers as numbers on records.node_id = numbers.node_id
    union
    select
        part,
        piece
    from database.format_rows
),

names as (
    select distinct file_names.file
    from given.segments as segments
    semi join pieces on segments.part = pieces.part and segments.piece = pieces.piece
    inner join given.file_names as file_names on segments.file_number = file_names.file_number
)

select
    row_number() over (order by file) - 1 as piece,
    file
from names
