-- materialized
-- One row per execution that may be a gateway, since it has a model span and no agent, and per execution that it may
-- serve: the nearest caller with either. entry_id is the receiver of that caller's call, which may be a proxy.
with recursive working as materialized (
    select
        start_id,
        bool_or(below_agent is not null) as has_agent
    from otlp.places
    where is_model or below_agent = 0
    group by start_id
),

ways_in as materialized (
    select
        receiver_id,
        start_id,
        coalesce(tool_above_id, 0) as tool_id
    from otlp.call_spans
    where receiver_id is not null
),

climb as (
    select
        ways_in.receiver_id as gateway_id,
        ways_in.receiver_id as entry_id,
        ways_in.start_id as caller_id,
        ways_in.tool_id,
        0 as proxies
    from ways_in
    semi join working on ways_in.receiver_id = working.start_id and not working.has_agent
    union
    select
        climb.gateway_id,
        ways_in.receiver_id as entry_id,
        ways_in.start_id as caller_id,
        ways_in.tool_id,
        climb.proxies + 1 as proxies
    from climb
    anti join working on climb.caller_id = working.start_id
    inner join ways_in on climb.caller_id = ways_in.receiver_id
    where climb.tool_id = 0 and climb.proxies < 16  -- without a bound the rows could grow as their square
)

select distinct climb.* exclude (proxies)
from climb
semi join working on climb.caller_id = working.start_id
