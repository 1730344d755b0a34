select
    listed.* exclude (words),
    spend.unpriced_calls
from marts.search_index as listed
left join marts.own_spend as spend on listed.node_id = spend.node_id
where listed.node_id = $node_id
