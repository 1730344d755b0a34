-- materialized
-- One row per cycle of parent links: its earliest span, which is then taken to have no parent.
-- Only the spans above one that may close a cycle are looked at, and in most inputs there are none.
-- Empty unless: from otlp.mended_links where may_close_cycle
-- Columns: node_id bigint
with recursive doubtful (node_id, parent_id) as (
    select
        node_id,
        parent_id
    from otlp.mended_links
    where may_close_cycle
    union
    select
        links.node_id,
        links.parent_id
    from doubtful
    inner join otlp.mended_links as links on doubtful.parent_id = links.node_id
),

reached (node_id) as (
    select node_id from doubtful
    where parent_id is null
    union all
    select doubtful.node_id
    from reached
    inner join doubtful on reached.node_id = doubtful.parent_id
),

unreached as materialized (
    select * from doubtful
    anti join reached using (node_id)
),

-- Each span climbs until it meets one with a higher hash. Most stop at once; one in each cycle comes back to itself.
climbs (climber_id, node_id) as (
    select
        node_id as climber_id,
        parent_id as node_id
    from unreached
    union
    select
        climbs.climber_id,
        unreached.parent_id as node_id
    from climbs
    inner join unreached on climbs.node_id = unreached.node_id
    where hash(climbs.node_id) < hash(climbs.climber_id)
),

members as (
    select * from climbs
    qualify bool_or(climber_id = node_id) over (partition by climber_id)
)

select arg_min(spans.node_id, (spans.started_at, spans.span_id)) as node_id
from otlp.sent_spans as spans
inner join members on spans.node_id = members.node_id
group by members.climber_id
