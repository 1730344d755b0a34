-- materialized
-- One row per tick of time in which a line began, with the weight of those lines.
select
    floor(lines.started_us / tick.us)::bigint as tick,
    ceil(sum(weights.weight::decimal(18, 3)))::bigint as weight
from shards.timed_lines as lines
inner join given.line_weights as weights on lines.node_id >> 32 = weights.part
cross join given.tick as tick
group by all
