-- One row per import that names its producer, in the newest snapshot of each application, with how much the records
-- show it used. Where the consumer has no records, the usage is unknown and null, never 0.
-- key: from_application, contract, to_application, kind, target
--   from_application varchar: The consumer.
--   to_application varchar: The producer.
--   kind varchar: a2a, mcp, or another as written.
--   contract varchar: The consumer's A2A client, or `<server>.<tool>` for MCP.
--   target varchar: The producer's skill, or its MCP endpoint.
--   used_by struct(workflow varchar, tool varchar)[]: The consumer's workflows and tools that use it.
--   is_dangling boolean: Whether no snapshot describes the producer.
--   is_checked boolean: Whether it could be compared with the producer's exports, with an answer. If not, having no
--       problems says nothing.
--   problems varchar[]: The sorted, distinct codes that it has in `federation_problems`.
--   is_usage_known boolean: Whether the consumer has records.
--   calls bigint: The consumer's rows in `tool_calls` for used_by, answered or not. Null if the usage is unknown.
--   failed_calls bigint: Those that failed, timed out or were refused. Null if the usage is unknown.
--   last_seen_at timestamptz: When the last of them started, or null.
--   file varchar: The consumer's snapshot.
select * from given.public_contracts
order by from_application, contract, to_application, kind, target
