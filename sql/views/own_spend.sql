-- One row per root execution, with what it spent itself: its spend less the bills that its receivers' own records
-- hold. No dollar is in own_spend_usd twice, so it adds up over any rows, across applications too.
-- key: application, tenant_id, execution_id
--   application
--   application_version
--   team varchar: The application's team in the file of `--config`, or null.
--   tenant_id
--   execution_id varchar: With application and tenant_id, it joins to `executions`.
--   workflow
--   started_at timestamptz: When it started.
--   day
--   entry_application varchar: The application at which its request came in.
--   entry
--   request_tenant_id varchar: The tenant of its request.
--   request_execution_id varchar: The execution at the top of its request. With entry_application and
--       request_tenant_id, it joins to `requests`.
--   own_spend_usd decimal(38, 12): Its spend, less passed_on_usd.
--   passed_on_usd decimal(38, 12): What its receivers billed it and also recorded themselves.
--   unpriced_calls
select
    members.*,
    teams.team,
    coalesce(trees.tenant_id, members.tenant_id) as request_tenant_id,
    coalesce(trees.execution_id, members.execution_id) as request_execution_id
from marts.own_spend as members
left join staging.trees as trees on members.request_id = trees.root_id
left join given.teams as teams on members.application = teams.application
