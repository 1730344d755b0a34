-- One row per wanted execution that is made of spans, with their number and the parts of the inputs that hold them.
select
    start_id as record_id,
    count(*) as spans,
    list(distinct node_id >> 32) as parts
from otlp.outline
where start_id in (select unnest($record_ids::json::bigint[]))
group by start_id
order by start_id
