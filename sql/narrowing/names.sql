-- Every tenant and application in the record lines, whatever the window and the narrowing leave of them.
select distinct
    application,
    tenant_id
from staging.copies
where file_number is not null
