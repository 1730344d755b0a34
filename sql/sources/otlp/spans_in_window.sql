-- The rows of otlp.sent_spans that began within the window.
select spans.*
from otlp.sent_spans as spans
cross join given.time_window as time_window
where spans.started_at >= time_window.since and spans.started_at < time_window.until
