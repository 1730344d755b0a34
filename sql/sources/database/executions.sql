-- One row per root execution that an export keeps: no duplicates, and only the applications that were asked for.
select node_id
from staging.executions
where not exists (select 1 from given.focus) or application in (select focus.application from given.focus as focus)
