-- The executions, each with its file and line. Most queries need neither, and are spared the join.
select
    executions.* exclude (line),
    segments.file_number,
    segments.lines_before + executions.line as line_number
from staging.executions as executions
inner join given.segments as segments on executions.part = segments.part and executions.piece = segments.piece
