-- One row per service and scope with model calls whose usage was not read, the one with most calls first.
select
    service,
    scope,
    sum(calls)::bigint as calls,
    list_sort(list_distinct(flatten(list(string_split(nullif(unread_keys, ''), ', '))))) as keys
from otlp.unread_usage
group by service, scope
order by calls desc, service asc, scope asc
