"""The queries that the engine runs, one relation to a file."""
