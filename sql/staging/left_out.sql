-- One row per record that was read and does not count: it is outside the window or the tenants, is an extra copy, or
-- belongs to a request that `--where` does not keep. A record may be listed for several of these reasons.
select node_id as record_id
from staging.out_of_scope
union all
select node_id as record_id
from staging.superseded
union all
select record_id
from facts.unmatched
