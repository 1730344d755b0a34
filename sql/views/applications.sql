-- One row per application that a snapshot, a record, an eval run, an observed call or a contract names.
-- key: application
--   application
--   application_version varchar: The highest version that a snapshot describes. Null with no snapshot.
--   is_described boolean: Whether it has a snapshot.
--   has_contracts boolean: Whether that snapshot has contracts that can be read.
--   has_records boolean: Whether it has rows in `executions`.
--   channels struct(name varchar, is_role boolean)[]: That snapshot's channels. Null with no snapshot.
--   file varchar: That snapshot's file, or null.
select * from given.public_applications
order by application
