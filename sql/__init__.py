"""The SQL that the engine runs. `docs/architecture.md` follows a record and a span through it.

A *hub* is all the inputs of one run. A *record* is a root execution, which was read from a line of an AGBoss file or
made from spans. A *child* is an execution that is nested in a record. A *request* is an execution together with all
that it led to, across applications. A row *counts* if it is not an extra copy and no option leaves it out.

In these folders each file defines one relation, which other files read by its name:

sources/<format>   Makes rows of the flat tables from a format's own rows.
staging            The steps in between: which rows count, which call reached which receiver, and the trees.
facts              Narrow rows and sums. Each file is run on every shard alone, and the results are concatenated.
                   So it must not look beyond one request, or else its readers must sum its rows again.
marts              The tables that the features query. `marts.own_spend` is the main table of executions.
shards             Cuts a hub into shards, and stores them.

These are kinds and not strict layers, so a fact may read a mart. A few relations in `staging` and `marts` are computed
shard by shard too, and `meshhub/shards/kits.py` lists them. `views` holds the public views. Every other folder holds
the queries of one feature, whose rows go to Python.

Spans pass through these relations of `sources/otlp`, in this order: `sent_spans` (all), `kept_spans` (without extra
copies and other environments), `settled_spans` (without traces that are still arriving), `placed_spans` (in their
executions, without *chores*, which Python calls housekeeping), `counted_spans` (of the executions that count) and
`filed_spans` (with their files and lines).
"""
