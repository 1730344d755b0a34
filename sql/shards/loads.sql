-- One row, which lists the ticks in order and the weight of each.
select
    list(tick order by tick) as ticks,
    list(weight order by tick) as weights
from shards.ticks
