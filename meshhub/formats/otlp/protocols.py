"""The keys that all writers share: those of OpenTelemetry's conventions for resources, errors, HTTP, RPC and stores.

Of a pick's keys, the first that a span has counts.
"""

from meshhub.scanner.pairs import Pick
from meshhub.scanner.shapes import DIGEST, INTEGER, TEXT, WORD

RESOURCE = {
    "service": Pick(WORD, "service.name"),
    "service_namespace": Pick(WORD, "service.namespace"),
    "service_version": Pick(WORD, "service.version"),
    "environment": Pick(WORD, "deployment.environment.name", "deployment.environment"),
}

SPAN = {
    "error_flag": Pick(WORD, "error"),
    "error_type": Pick(WORD, "error.type"),
    "exception_type": Pick(TEXT, "exception.type"),
    "exception_message": Pick(TEXT, "exception.message"),
    "http_method": Pick(TEXT, "http.request.method", "http.method"),
    "http_route": Pick(TEXT, "http.route"),
    "http_status": Pick(INTEGER, "http.response.status_code", "http.status_code"),
    "http_path": Pick(TEXT, "url.path", "http.target"),
    "url": Pick(TEXT, "url.full", "http.url"),
    "grpc_status": Pick(INTEGER, "rpc.grpc.status_code"),
    "rpc_status": Pick(WORD, "rpc.response.status_code", "rpc.jsonrpc.error_code"),
    "rpc_service": Pick(TEXT, "rpc.service"),
    "mcp_method": Pick(TEXT, "mcp.method.name"),
    "peer_service": Pick(TEXT, "peer.service", "service.peer.name"),
    "peer_host": Pick(TEXT, "server.address", "net.peer.name"),
    "peer_port": Pick(INTEGER, "server.port", "net.peer.port"),
    "database": Pick(TEXT, "db.namespace", "db.name"),
    "database_system": Pick(TEXT, "db.system.name", "db.system"),
    "queue": Pick(TEXT, "messaging.destination.name", "messaging.destination", "messaging.system"),
}

EVENT = {
    "exception_type": Pick(TEXT, "exception.type", "error.kind"),
    "exception_message": Pick(TEXT, "exception.message"),
    "input_hash": Pick(DIGEST, "gen_ai.input.messages", "content"),
    "answer_hash": Pick(DIGEST, "gen_ai.output.messages", "message"),
    "answer": Pick(TEXT, "gen_ai.output.messages", "message"),
    "score_name": Pick(WORD, "gen_ai.evaluation.name"),
    "score_value": Pick(WORD, "gen_ai.evaluation.score.value"),
    "score_label": Pick(WORD, "gen_ai.evaluation.score.label"),
    "name": Pick(TEXT, "event"),  # in Jaeger, where an event is a list of fields and no more
}

# What OTLP has fields for, and Jaeger keeps among a span's tags.
JAEGER_SPAN = {
    "kind": Pick(TEXT, "span.kind"),
    "scope": Pick(TEXT, "otel.scope.name", "otel.library.name"),
    "scope_version": Pick(TEXT, "otel.scope.version", "otel.library.version"),
    "status": Pick(WORD, "otel.status_code"),
    "status_message": Pick(TEXT, "otel.status_description"),
    "trace_state": Pick(TEXT, "w3c.tracestate"),
}

# A GET of one of these paths is housekeeping. A `*` stands for any text.
HOUSEKEEPING_PATHS = (
    "/health", "/healthz", "/healthcheck", "/health/*", "/_health", "/api/health", "/actuator/health*", "/live",
    "/livez", "/liveness", "/ready", "/readyz", "/readiness", "/ping", "/metrics", "/actuator/prometheus",
    "*/.well-known/agent-card.json", "*/.well-known/agent.json",
)  # fmt: skip
