select * exclude (ended) replace (spend_usd::double as spend_usd)
from marts.health
