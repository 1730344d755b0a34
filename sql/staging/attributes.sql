-- One row per execution that has attributes, whether it counts or not. Each text has U+001E before every key and U+001F
-- before every value. An attribute whose key we use, as a dimension or in a row of `spend`, becomes
-- `attribute.KEY`.
select
    record_id,
    environment,
    failed_models,
    regexp_replace(
        chr(30) || columns('^of_.*'),
        '\x1e(application|team|workflow|version|config|prompt|model|caller|entry|tenant|user|session|environment'
        || '|day|month|step|usd|share|executions|unpricedCalls|entryApplication)\x1f',
        chr(30) || 'attribute.\1' || chr(31),
        'g'
    ) as "\0"  -- noqa: RF05
from flat.packed_attributes
