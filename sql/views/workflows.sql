-- One row per workflow in the newest snapshot of each application.
-- key: application, workflow
--   application
--   application_version varchar: The snapshot's version.
--   workflow varchar: The workflow's name.
--   workflow_version varchar: Its version.
--   config_hash varchar: The hash of its configuration, as in `executions`.
--   file
select * from given.public_workflows
order by application, workflow
