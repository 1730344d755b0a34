-- Shows how alike the rows of one conversation are, as sums by slot over the ordered pairs of such rows, for each
-- of $asked: a JSON list of {number, application, dependency, signal}.
-- A pair counts in the slot of its first row.
-- Some writers give all their traffic one session id, or one a day. So a thread is no conversation if it has half of
-- all rows, over 200, or over 60 in more than four hours. There, only the rows of one request pair up.
with asked as (
    select unnest(
        $asked::json::struct(number int, application varchar, dependency varchar, signal varchar)[], recursive := true
    )
),

chosen as materialized (
    select
        asked.number,
        asked.signal = 'failure' as is_of_failures,
        signals.slot,
        signals.started_ms,
        signals.conversation,
        signals.request,
        signals.subject_size,
        case asked.signal
            when 'failure' then signals.failure
            when 'duration_score' then signals.duration_score
            when 'slow' then signals.slow
            when 'spend_score' then signals.spend_score
            when 'dear' then signals.dear
            when 'commonest' then signals.commonest
        end as value
    from marts.signals as signals
    inner join asked on signals.subject = hash(hash(asked.application), hash(asked.dependency))
    where value is not null
),

threads as (
    select
        number,
        conversation,
        2 * count(*) < min(subject_size)
        and count(*) <= if(max(started_ms) - min(started_ms) <= 4 * 3600000, 200, 60) as is_conversation
    from chosen
    group by all
    having count(*) > 1
),

grouped as materialized (
    select
        chosen.number,
        chosen.is_of_failures,
        chosen.slot,
        chosen.started_ms,
        chosen.value,
        hash(chosen.number, chosen.conversation, if(threads.is_conversation, null, chosen.request)) as group_id
    from chosen
    inner join threads using (number, conversation)
),

group_sums as (
    select
        group_id,
        count(*) as size,
        sum(value)::bigint as total
    from grouped
    group by group_id
    having size > 1
),

-- The two kinds of weight are explained in meshhub/changes/conversations.py.
weighted as (
    select
        grouped.*,
        group_sums.size - 1 as others,
        group_sums.total - grouped.value as others_total,
        1 / if(grouped.is_of_failures, others_total + 1, sqrt(group_sums.size)) as weight
    from grouped
    inner join group_sums using (group_id)
)

-- Each weighted term is rounded to millionths, so that the sums are the same in any order.
select
    number,
    min(started_ms) as first_ms,
    sum(others)::double as pairs,
    sum(value * others + others_total)::double as totals,
    sum(value * others_total)::double as products,
    -- With weights, a row paired with itself counts by its weight's square, and so by less than it does in the series.
    sum((1e6 * (1 - weight))::bigint) / 1e6 as weighted_pairs,
    sum((1e6 * ((value * others + others_total + 2 * value) * weight - 2 * value) * weight)::bigint) / 1e6
        as weighted_totals,
    sum((1e6 * value * weight * ((others_total + value) * weight - value))::bigint) / 1e6 as weighted_products,
    -- What the weights take from the series' sizes, totals and squares.
    -weighted_pairs as size_change,
    sum((1e6 * (weight - 1) * value)::bigint) / 1e6 as total_change,
    sum((1e6 * (weight - 1) * value * value)::bigint) / 1e6 as square_change
from weighted
group by number, slot
order by number, slot
