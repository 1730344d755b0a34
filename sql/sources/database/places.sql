-- One row per piece of a part, with its file's number in an export and the lines before it in that file.
select
    segments.part,
    segments.piece,
    segments.lines_before,
    files.piece as kept_piece
from given.segments as segments
inner join given.file_names as file_names on segments.file_number = file_names.file_number
inner join database.files as files on file_names.file = files.file
