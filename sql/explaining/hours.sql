-- How many members of each group each version had in each hour.
select
    number,
    application_version,
    hour,
    count(*) as size
from units
group by all
