-- The newest snapshot of each application, without its contracts, in the shape of `history_documents`.
with parts as (
    select
        application,
        workflow,
        list({ 'name': component, 'kind': kind } order by component) filter (where not is_tool) as nodes,
        list({ 'name': component, 'kind': kind, 'server': server } order by component) filter (where is_tool) as tools
    from old.components
    group by all
),

flows as (
    select
        application,
        list({
            'name': workflow,
            'version': workflows.workflow_version,
            'configHash': workflows.config_hash,
            'nodes': coalesce(parts.nodes, []),
            'tools': coalesce(parts.tools, [])
        } order by workflow) as workflows
    from old.workflows as workflows
    left join parts using (application, workflow)
    group by all
)

select
    to_json({
        'name': application,
        'version': applications.application_version,
        'file': applications.file,
        'channels': replace(to_json(applications.channels), '"is_role":', '"isRole":')::json,
        'workflows': coalesce(flows.workflows, [])
    }) as content
from old.applications as applications
left join flows using (application)
where applications.is_described
order by applications.file
