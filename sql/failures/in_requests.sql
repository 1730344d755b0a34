-- The root causes within these requests: for each first its own, if it failed, then the others, oldest first.
select
    request_id,
    bool_or(is_request) as is_request,
    cause_id,
    cause_node_id,
    cause_call_position,
    {
        'application': cause_application,
        'code': cause_code,
        'kind': cause_kind,
        'workflow': cause_workflow,
        'component': cause_component,
        'tool': cause_tool,
        'dependency': cause_dependency,
        'seen_by': cause_seen_by,
        'execution_id': cause_execution_id,
        'message': cause_message
    } as cause
from marts.failures
where request_id in (select unnest($request_ids::json::bigint[]))
group by all
order by bool_or(failures.is_request) desc, min(started_at) asc, cause asc
