-- The models that have a call which neither --config nor its span gives a price, with what else its price goes by.
select distinct
    model,
    requested_model,
    provider,
    service_tier
from otlp.configured_calls
where has_tokens and model is not null and cost_usd is null and configured_rates is null
