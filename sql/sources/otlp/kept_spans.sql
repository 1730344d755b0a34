-- One row per span that counts.
select spans.*
from otlp.sent_spans as spans
anti join otlp.left_out as left_out on spans.node_id = left_out.node_id
