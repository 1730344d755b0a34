select * exclude (failed_calls, saved_usd) replace (spend_usd::double as spend_usd)
from marts.radar
order by is_candidate desc, score desc, application asc, workflow asc, component asc
