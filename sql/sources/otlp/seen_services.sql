-- materialized
-- One row per service, environment and share of sampling that the spans name.
select distinct
    service,
    service_namespace,
    environment,
    sampled_share
from otlp.contents
where is_input
