-- One row per execution in a tree, with its root. Within a tree, tree_order runs depth first.
select * from given.tree_places
