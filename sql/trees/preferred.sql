select
    root_id,
    preference
from marts.tree_preference
order by preference
limit $most
