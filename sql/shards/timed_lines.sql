-- One row per record line or span, with its start in microseconds.
select
    node_id,
    key,
    epoch_us(started_at) as started_us
from shards.lines
