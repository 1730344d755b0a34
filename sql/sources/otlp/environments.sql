-- The environments that the spans name.
select distinct environment
from otlp.sent_spans
where environment is not null
order by environment
