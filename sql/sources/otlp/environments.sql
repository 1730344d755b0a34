-- The environments that the spans name.
with named as (
    select unnest(environments) as environment from otlp.services
)

select distinct environment
from named
where environment is not null
order by environment
