-- One row per root execution that counts. Money is a decimal from here on, so that sums never vary.
select
    copies.* exclude (spend_usd),
    epoch_ms(copies.ended_at) - epoch_ms(copies.started_at) as duration_ms,
    copies.spend_usd::decimal(38, 12) as spend_usd
from staging.copies as copies
anti join staging.left_out as left_out on copies.node_id = left_out.record_id
