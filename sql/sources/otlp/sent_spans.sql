-- One row per span in the inputs, in any environment and however often it was sent.
select spans.*
from flat.spans as spans
semi join given.segments as segments on spans.part = segments.part and spans.piece = segments.piece
