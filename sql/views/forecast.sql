-- One row for the month of the newest record, with what it is likely to cost. There is none with under seven days of
-- records, or if they or the window begin after the month does. expected_usd includes spent_usd, so never add the two.
-- key: month
--   month varchar: Such as 2026-10, in UTC.
--   spent_usd double: What the month has cost so far.
--   expected_usd double: What it will cost if the rest goes as the last seven days did.
--   low_usd double: The lower end of the likely range.
--   high_usd double: The upper end of the likely range.
--   unpriced_calls bigint: The calls behind these amounts that have no price. With any, the true amounts are higher.
select * from given.public_forecast
