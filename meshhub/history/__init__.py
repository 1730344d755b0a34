"""`meshhub ingest`, which adds to a history. `ingest/histories.py` reads one, and `formats/history` has its format."""
