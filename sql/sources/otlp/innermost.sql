-- One row per report that wraps no other.
select reports.*
from otlp.reports as reports
anti join otlp.wrapped_calls as wrapped on reports.node_id = wrapped.node_id
anti join (select wrapper_id from otlp.reports where wrapper_id is not null) as inner_reports
    on reports.node_id = inner_reports.wrapper_id
union all
select * from otlp.wrapped_calls
