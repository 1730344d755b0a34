-- The failures of each group and workflow, by the application and the code of their root cause.
select
    units.number,
    units.application as entry_application,
    units.workflow,
    failures.cause_application as application,
    failures.cause_code as code,
    count(*) as failures
from units
inner join marts.failures as failures on units.node_id = failures.node_id
group by all
