-- What failed requests spent, by the workflow at which they came in, with the three dearest.
select
    application,
    workflow,
    sum(usd)::double as usd,
    sum(requests)::bigint as executions,
    list_transform(list_reverse_sort(flatten(list(dearest)))[:3], lambda run: run['execution_id']) as examples
from facts.failed_request_spend
group by application, workflow
