-- What the search's form offers.
select
    list_sort(list(distinct workflow)) as workflows,
    list_sort(list(distinct status)) as statuses
from marts.search_index
