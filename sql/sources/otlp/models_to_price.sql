-- The models that have a call which neither --config nor its span gives a price.
select distinct
    model,
    provider
from otlp.configured_calls
where has_tokens and model is not null and cost_usd is null and configured_rates is null
