-- How many distinct ids and keys are masked, and the first of them.
select
    count(distinct id) as masked_ids,
    min(id) as example
from staging.masked_ids
