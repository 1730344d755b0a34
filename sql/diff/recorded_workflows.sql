-- One row per application and workflow that ran, as a root execution or as a child.
select distinct
    application,
    workflow
from staging.nodes
