-- One row, with the number of model calls that count, whatever the window.
select count(*) as calls
from otlp.counted_calls
where is_counted
