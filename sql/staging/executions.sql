-- One row per root execution that is not in staging.left_out.
-- Money is a decimal from here on, so that sums never vary.
select
    records.* exclude (spend_usd),
    epoch_ms(records.ended_at) - epoch_ms(records.started_at) as duration_ms,
    records.spend_usd::decimal(38, 12) as spend_usd
from flat.records as records
anti join staging.left_out as left_out on records.node_id = left_out.record_id
