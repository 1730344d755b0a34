select * exclude (words)
from marts.search_index
where node_id = $node_id
