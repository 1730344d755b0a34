-- materialized
-- One row per call that nobody answered: the innermost span that names a peer, where nothing shows that peer's side.
-- One that is part of a model call is told of by that call.
-- Empty unless: from otlp.contents where has_peers
-- Columns: node_id bigint, start_id bigint, peer_service varchar, peer_kind varchar, peer_target varchar,
--   peer_host varchar, peer_port bigint
with covered as (
    -- Housekeeping counts here, since a call that it answered was answered.
    select peer_id as node_id
    from otlp.walk
    where peer_id is not null and (names_peer or depth = 0)
    union all
    select target_id as node_id from otlp.span_links
),

open_calls as materialized (
    select
        node_id,
        parent_id,
        start_id
    from otlp.places
    anti join covered using (node_id)
    where names_peer and not is_model and wrapper_id is null
),

-- An SDK may hang the receiver under its own client's span, and so beside the HTTP call that reached it.
answered_clients as (
    select spans.node_id
    from otlp.sent_spans as spans
    semi join open_calls on spans.node_id = open_calls.parent_id
    semi join otlp.walk as receivers on spans.node_id = receivers.parent_id and receivers.depth = 0
    where spans.kind = 'client'
)

select
    spans.node_id,
    open_calls.start_id,
    spans.peer_service,
    spans.peer_kind,
    spans.peer_target,
    spans.peer_host,
    spans.peer_port
from otlp.sent_spans as spans
inner join open_calls on spans.node_id = open_calls.node_id
anti join answered_clients on open_calls.parent_id = answered_clients.node_id
