-- One row per span that is not an extra copy, and that --environment does not leave out.
select spans.*
from otlp.sent_spans as spans
anti join otlp.left_out as left_out on spans.node_id = left_out.node_id
