select
    row_number() over (order by file) - 1 as piece,
    file
from old.executions
group by file
