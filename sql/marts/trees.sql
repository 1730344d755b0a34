-- One row per tree. It is listed if it reaches another application, or if its root was called, and it touches an
-- application that is reported on.
with touching as (
    select root_id from marts.tree_nodes
    semi join given.focus using (application)
    union
    select root_id from marts.tree_stubs
    semi join given.focus using (application)
)

select
    trees.* exclude (is_across),
    (trees.is_across or trees.origin_application is not null) and (
        not exists (select 1 from given.focus)
        or touching.root_id is not null
        or trees.origin_application in (select application from given.focus) is true
    ) as is_listed
from staging.trees as trees
left join touching on trees.root_id = touching.root_id
