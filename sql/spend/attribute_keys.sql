-- The keys of the attributes that any execution has.
select distinct split_part(pair, chr(31), 1) as key
from (
    select unnest(string_split(concat(of_spans, of_resource, of_callers), chr(30))) as pair
    from facts.attributes
) as pairs
where key != ''
