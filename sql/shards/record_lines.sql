-- One row per record line, with the hash that stands for it and for its copies.
select
    node_id,
    started_at,
    hash(execution_id) as key
from loaded.records
