-- One row per model step, in the order of the ranking.
select * replace (spend_usd::double as spend_usd, saved_usd::double as saved_usd)
from marts.radar
order by is_candidate desc, score desc, application asc, workflow asc, component asc
