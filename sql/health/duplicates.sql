select count(*) as duplicates
from staging.superseded
where is_in_window
