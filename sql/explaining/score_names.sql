-- The names of the scores of each application.
select distinct
    executions.application,
    scores.name
from marts.own_spend as executions
inner join facts.scores as scores on executions.node_id = scores.record_id
order by all
