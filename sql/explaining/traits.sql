-- For each group of the sample, which of its members have each value of a dimension, as a string of bits.
-- `application` is null for a value of the member itself, and else names where in its request the value was seen.
-- A null `pair` marks all members that reach that application. With `bit`, the string is that bit of their levels.
with pairs as (
    select
        sample.number,
        sample.position,
        if(dimensions.node_id = sample.node_id, null, dimensions.application) as application,
        -- What a receiver has from its callers only repeats theirs.
        unnest(string_split(if(dimensions.node_id = sample.node_id, dimensions.pairs, dimensions.own_pairs), chr(30)))
            as pair
    from dimensions
    inner join sample on dimensions.request_id = sample.request_id
    where sample.of_requests or dimensions.node_id = sample.node_id
),

common as materialized (
    select
        row_number() over () as trait,
        number,
        application,
        pair,
        list(position) as positions
    from pairs
    group by number, application, pair
    having count(*) >= 3
    qualify row_number() over (partition by number order by count(*) desc, application asc, pair asc) <= $most_traits
),

marks as (
    select
        trait,
        unnest(positions) as position
    from common
),

strings as (
    select
        trait,
        bitstring_agg(position, 0, $last_position)::blob as members
    from marks
    group by trait
)

select
    common.number,
    common.application,
    nullif(common.pair, '') as pair,
    null::bigint as bit,
    strings.members
from common
inner join strings on common.trait = strings.trait
union all
select
    sample.number,
    null as application,
    null as pair,
    bits.bit,
    bitstring_agg(sample.position, 0, $last_position)::blob as members
from sample
cross join range(8) as bits (bit)
where (sample.level >> bits.bit) & 1 = 1
group by sample.number, bits.bit
