-- What the search's form offers.
select
    list_sort(list(distinct workflow)) as workflows,
    list_sort(list(distinct status)) as statuses,
    list_slice(list_sort(list(distinct tenant_id)), 1, $most_tenants) as tenants
from marts.search_index
