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

paired as (
    select
        chosen.number,
        chosen.is_of_failures,
        chosen.slot,
        chosen.started_ms,
        chosen.value,
        count(*) over together - 1 as others,
        sum(chosen.value) over together - chosen.value as others_total
    from chosen
    inner join threads using (number, conversation)
    window together as (partition by number, conversation, if(threads.is_conversation, null, chosen.request))
),

-- The two kinds of weight are explained in meshhub/changes/conversations.py.
weighted as (
    select
        *,
        1 / if(is_of_failures, others_total + 1, sqrt(others + 1)) as weight
    from paired
    where others > 0
)

-- Each term is rounded to a decimal, so that the sums are the same in any order.
select
    number,
    min(started_ms) as first_ms,
    sum(others)::double as pairs,
    sum(value * others + others_total)::double as totals,
    sum(value * others_total)::double as products,
    -- With weights, a row paired with itself counts by its weight's square, and so by less than it does in the series.
    sum((1 - weight)::decimal(18, 6))::double as weighted_pairs,
    sum(((value * others + others_total + 2 * value) * weight * weight - 2 * value * weight)::decimal(18, 6))::double
        as weighted_totals,
    sum((value * weight * ((others_total + value) * weight - value))::decimal(18, 6))::double as weighted_products,
    -- What the weights take from the series' sizes, totals and squares.
    sum((weight - 1)::decimal(18, 6))::double as size_change,
    sum(((weight - 1) * value)::decimal(18, 6))::double as total_change,
    sum(((weight - 1) * value * value)::decimal(18, 6))::double as square_change
from weighted
group by number, slot
order by number, slot
