-- One row, which says whether the traces hold any model call that counts.
select
    exists(
        select 1 from otlp.counted_calls
        where is_counted
    ) as has_any
