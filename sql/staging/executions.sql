-- One row per root execution that counts. Money is a decimal from here on, so that sums never vary.
select
    copies.* exclude (is_in_window, spend_usd),
    copies.spend_usd::decimal(38, 12) as spend_usd
from staging.copies as copies
anti join staging.superseded as superseded on copies.node_id = superseded.node_id
where copies.is_in_window
