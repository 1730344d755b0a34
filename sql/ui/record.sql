select
    listed.* exclude (words),
    passed.unpriced_calls
from marts.search_index as listed
left join staging.passed_on as passed on listed.node_id = passed.record_id
where listed.node_id = $node_id
