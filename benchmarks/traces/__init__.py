"""Made-up OpenTelemetry traces, and the speed to beat on them."""
