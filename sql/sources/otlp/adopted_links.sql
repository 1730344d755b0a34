-- The links, with each orphan either under the execution that it joins or at the start of its own.
select
    links.* replace (
        coalesce(links.parent_id, adoptions.host_id) as parent_id,
        links.is_start or (links.is_orphan and adoptions.host_id is null) as is_start
    )
from otlp.links as links
left join otlp.adoptions as adoptions on links.node_id = adoptions.node_id
