-- Every tenant and application in the record lines, whatever the window and the narrowing leave of them.
select distinct
    application,
    tenant_id
from staging.last_starts
