-- One row per visit of an agent or router that called a model.
select *
from staging.steps
where kind in ('agent', 'router') and model_calls > 0
