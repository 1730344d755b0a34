-- One row per step of an execution that counts, root or child.
select
    steps.* exclude (part, spend_usd),
    steps.spend_usd::decimal(38, 12) as spend_usd
from flat.steps as steps
anti join staging.left_out as left_out on steps.record_id = left_out.record_id
