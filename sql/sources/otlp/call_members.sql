-- materialized
-- One row per report of a call that has several, with the one that counts, and the gateways between the two.
with recursive members (call_id, node_id, gateways) as (
    select distinct
        call_id,
        call_id as node_id,
        0 as gateways
    from otlp.twins
    where call_id not in (select yielding.node_id from otlp.twins as yielding)
    union
    select
        members.call_id,
        twins.node_id,
        least(members.gateways + twins.is_gateway::int, 8) as gateways  -- bounded, since links may form a cycle
    from members
    inner join otlp.twins as twins on members.node_id = twins.call_id
)

select * from members
