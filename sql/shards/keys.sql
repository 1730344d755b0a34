-- One row per key of any line. They are sorted, since Parquet then stores them in the least room.
select key from shards.lines
union
select other_key as key from shards.ties
order by key
