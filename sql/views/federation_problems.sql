-- One row per problem on a declared contract. With from_application, to_application and contract, it joins to
-- `contracts`.
-- key: from_application, contract, to_application, code, message
--   from_application varchar: The consumer.
--   to_application varchar: The producer.
--   contract varchar: The consumer's A2A client, or `<server>.<tool>` for MCP.
--   target varchar: The producer's skill, or its MCP endpoint.
--   code varchar: `federation.missing-target` or `federation.incompatible-schema`.
--   message varchar: What is wrong.
--   blast_radius struct(workflow varchar, tool varchar)[]: The consumer's workflows and tools that use the contract.
--   file varchar: The consumer's snapshot.
--   reasons struct(path varchar, rule varchar, text varchar)[]: Each objection, with its field and its keyword.
--   example varchar: As JSON, a value that the sender allows and the receiver refuses. Null if none could be built.
select * from given.public_federation_problems
order by from_application, contract, to_application, code, message
