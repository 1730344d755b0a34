-- The failures of each group and workflow, by the application and the code of their root cause.
select
    units.number,
    units.application as entry_application,
    units.workflow,
    failures.cause_application as application,
    failures.cause_code as code,
    sum(units.weight)::bigint as failures
from marts.failures as failures
inner join units on failures.node_id = units.node_id
group by all
