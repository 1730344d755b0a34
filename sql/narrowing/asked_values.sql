-- The keys of each application, with the values that are nearest to those which `--where` asks for.
select distinct
    application,
    key,
    coalesce(nearest, []) as nearest
from facts.asked_values
