-- One row per span that counts and whose trace is not in flight.
select *
from otlp.kept_spans
anti join otlp.in_flight using (trace_high, trace_low)
