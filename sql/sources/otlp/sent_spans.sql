-- One row per span in the inputs, in any environment and however often it was sent.
select spans.*
from flat.spans as spans
anti join otlp.contents as contents on spans.part = contents.part and spans.piece = contents.piece and not is_input
