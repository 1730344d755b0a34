select
    application,
    code,
    sum(executions)::bigint as executions
from marts.error_codes
group by application, code
order by application, code
