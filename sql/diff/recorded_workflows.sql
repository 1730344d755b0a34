select distinct
    application,
    workflow
from staging.nodes
