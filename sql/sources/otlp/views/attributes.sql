-- One row per attribute that an execution made of spans keeps: a text, a number or a flag of up to 100 bytes, under a
-- key that holds no content or secret.
-- key: application, tenant_id, execution_id, key
--   application
--   tenant_id
--   execution_id varchar: The execution that has it.
--   root_execution_id varchar: The same as execution_id, for joins from other views.
--   key varchar: The attribute's key.
--   value varchar: Its value as text.
--   source varchar: `span` for its starting span, an agent's or one that `[attributes] keep` reaches, `resource`, or
--       `caller` where the execution lacks the key and its caller has it.
select
    *,
    execution_id as root_execution_id
from otlp.execution_attributes
