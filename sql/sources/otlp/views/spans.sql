-- One row per OpenTelemetry span of an execution that counts, however often it was sent. Frameworks report a model call
-- twice or more, so sum tokens only `where is_counted`. That gives the sum of `model_calls`.
-- key: trace_id, span_id, application
--   trace_id varchar: 32 hex digits in lower case.
--   span_id varchar: 16 hex digits in lower case.
--   parent_span_id varchar: Its parent as it was sent, which may not be in the inputs. Null if it has none.
--   application
--   tenant_id
--   execution_id varchar: The execution that it belongs to. Where a record describes the same run, it is the record's.
--   root_execution_id varchar: The same as execution_id, for joins from other views.
--   depth bigint: How far it is below the span that starts its execution, which has 0.
--   name varchar: The span's name.
--   kind varchar: internal, server, client, producer or consumer.
--   scope varchar: The instrumentation that wrote it, or null.
--   environment varchar: Its resource's `deployment.environment.name`, or null.
--   role varchar: model, tool, agent or null.
--   agent varchar: The nearest agent of its execution, at or above it, or null.
--   tool varchar: The tool's name, on a tool span.
--   started_at timestamptz: When it started.
--   ended_at
--   duration_ms
--   is_failed boolean: Whether its status is ERROR or, with no status, its attributes say that it failed.
--   error_type varchar: The last part of a failed span's `error.type` or exception type, or null.
--   error_message varchar: A failed span's status message or exception's message, or null.
--   is_counted boolean: Whether it is a row of `model_calls`. If so, its model and tokens are those that count, with
--       what it took from other reports of the call. If not, they are as it sent them.
--   not_counted_as varchar: Why its usage does not count: it is a wrapper of a model span, a sum of what is below, the
--       twin of another span, a gateway's report of its caller's call, or part of a run that a record describes.
--       Else null.
--   model varchar: The model that it names, or null.
--   input_tokens bigint: Input tokens, or null.
--   output_tokens bigint: Output tokens, or null.
--   cache_read_tokens bigint: Tokens read from the provider's cache, or null.
--   cache_write_tokens bigint: Tokens written to the provider's cache, or null.
--   cost_usd decimal(38, 12): What the call cost. Null unless it is counted.
--   file
--   line
--   application_version varchar: Its execution's `service.version`, or null.
--   service varchar: Its own `service.name`. That of a proxy which calls pass through is not its application.
select
    spans.*,
    spans.execution_id as root_execution_id,
    epoch_ms(spans.ended_at) - epoch_ms(spans.started_at) as duration_ms,
    file_names.file
from otlp.filed_spans as spans
inner join given.file_names as file_names on spans.file_number = file_names.file_number
