-- The eval runs, in the shape of `history_documents`.
with cases as (
    select
        file,
        list({
            'name': case_name,
            'passed': passed,
            'runs': runs,
            'passAtK': pass_at_k,
            'passHatK': pass_hat_k,
            'isUnstable': is_unstable
        } order by position) as cases
    from old.eval_cases
    group by file
)

select
    to_json({
        'file': file,
        'suite': runs.suite,
        'application': runs.application,
        'applicationVersion': runs.application_version,
        'workflow': runs.workflow,
        'runs': runs.runs,
        'startedAt': strftime(make_timestamp(epoch_us(runs.started_at)), '%Y-%m-%dT%H:%M:%S.%fZ'),
        'endedAt': strftime(make_timestamp(epoch_us(runs.ended_at)), '%Y-%m-%dT%H:%M:%S.%fZ'),
        'summary': {
            'cases': runs.cases,
            'passAtK': runs.pass_at_k_cases,
            'passHatK': runs.pass_hat_k_cases,
            'unstable': runs.unstable_cases
        },
        'cases': coalesce(cases.cases, []),
        'configHash': runs.config_hash,
        'environment': runs.environment
    }) as content
from old.eval_runs as runs
left join cases using (file)
order by file
