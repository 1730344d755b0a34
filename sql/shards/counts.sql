-- One row per shard in which any execution counts, with its executions and its requests.
select
    shard,
    count(*) as executions,
    count(distinct request_id) as requests
from shards.own_spend
group by shard
