-- One row per stored shard that has any of the keys of the loaded rows.
select distinct stored.shard
from shards.stored_keys as stored
semi join shards.keys as keys on stored.key = keys.key
