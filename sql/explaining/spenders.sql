-- The executions whose own spend is that of a unit: all of a request's, or the unit itself.
select
    units.number,
    units.application as entry_application,
    units.workflow,
    executions.node_id,
    executions.application,
    executions.own_spend_usd,
    executions.passed_on_usd
from marts.own_spend as executions
inner join units on executions.request_id = units.request_id
where units.of_requests or executions.node_id = units.node_id
