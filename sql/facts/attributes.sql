-- materialized
-- The rows of staging.attributes for the executions that count.
-- Wide rows: each may have a kilobyte or more.
select attributes.*
from staging.attributes as attributes
anti join staging.left_out as left_out on attributes.record_id = left_out.record_id
