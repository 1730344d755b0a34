select count(*) as trees
from marts.trees
where is_listed
