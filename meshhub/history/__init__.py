"""`meshhub ingest`, which adds files to a history.

`ingesting.py` leads one run through the other modules. Reading a history is in `ingest/histories.py`, and its format is
in `formats/history`.
"""
