-- One row per record in the parts that does not count. One may be here twice.
select node_id as record_id
from staging.out_of_scope
union all
select node_id as record_id
from staging.superseded
union all
select record_id
from facts.unmatched
