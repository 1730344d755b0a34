"""OpenTelemetry traces, as OTLP, Tempo and Jaeger write them in JSON."""
