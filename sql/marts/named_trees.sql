-- One row per listed tree, with a name that depends only on its root's keys and so is the same in every load.
select
    *,
    concat_ws('/', url_encode(application), url_encode(tenant_id), url_encode(execution_id)) as tree_id
from marts.trees
where is_listed
