select distinct
    application,
    application_version
from staging.executions
where application_version is not null
