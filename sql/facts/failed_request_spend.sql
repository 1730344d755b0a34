-- One row per workflow at which requests came in that failed, with what all their executions spent.
with failed as (
    select
        request_id,
        application,
        workflow,
        execution_id
    from marts.own_spend
    where is_request and status = 'failed'
),

requests as (
    select
        failed.*,
        sum(members.own_spend_usd) as usd
    from marts.own_spend as members
    inner join failed on members.request_id = failed.request_id
    group by all
)

select
    application,
    workflow,
    count(*) as requests,
    sum(usd) as usd,
    max({ 'usd': usd, 'execution_id': execution_id }, 3) as dearest
from requests
group by all
