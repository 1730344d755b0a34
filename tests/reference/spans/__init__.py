"""The rules for OpenTelemetry spans, stated a second time in plain and slow Python, to hold the SQL against."""
