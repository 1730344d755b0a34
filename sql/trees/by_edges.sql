-- For each set of edges that a tree shows, the most preferred such tree.
select
    min_by(root_id, preference) as root_id,
    min(preference) as preference,
    edges
from marts.tree_preference
where edges != []
group by edges
order by preference
