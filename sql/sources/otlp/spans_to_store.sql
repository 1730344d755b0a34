-- The loaded spans as a history stores them: without the attributes that `drop` names.
with dropping as (
    select
        spans.*,
        dropped.pattern,
        [spans.attributes, spans.resource_attributes, spans.asked_attributes] as packed
    from loaded.spans as spans
    cross join given.dropped_attributes as dropped
),

erased as (
    select
        * exclude (pattern, packed),
        list_transform(packed, lambda pairs: nullif(array_to_string(list_filter(
            string_split(pairs, chr(30)), lambda pair: not regexp_full_match(split_part(pair, chr(31), 1), pattern)
        ), chr(30)), '')) as kept
    from dropping
)

select * exclude (kept) replace (kept[1] as attributes, kept[2] as resource_attributes, kept[3] as asked_attributes)
from erased
