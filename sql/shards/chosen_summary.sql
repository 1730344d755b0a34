-- One row, with the times that the chosen lines cover, in microseconds, and the numbers of their files in order.
select
    epoch_us(min(started_at)) as first_start_us,
    epoch_us(max(started_at)) as last_start_us,
    epoch_us(min(active_at)) as first_end_us,
    epoch_us(max(active_at)) as last_end_us,
    list_sort(coalesce(list(distinct file_number), [])) as file_numbers
from shards.chosen_lines
