-- One row per report that wraps no other.
with wrappers as (
    select wrapper_id as node_id
    from otlp.reports
    where wrapper_id is not null
)

select reports.*
from otlp.reports as reports
anti join otlp.wrapped_calls as wrapped on reports.node_id = wrapped.node_id
anti join wrappers on reports.node_id = wrappers.node_id
union all
select * from otlp.wrapped_calls
