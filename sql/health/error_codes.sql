select
    application,
    code,
    executions
from marts.error_codes
order by application, code
