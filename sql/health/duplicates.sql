select count(*) as duplicates
from staging.superseded as superseded
anti join staging.out_of_scope as out_of_scope on superseded.preferred_id = out_of_scope.node_id
