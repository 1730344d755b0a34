-- The environments that the spans name.
select distinct environment
from (select unnest(environments) as environment from otlp.services)
where environment is not null
order by environment
