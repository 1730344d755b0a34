"""Cuts a large hub into shards of whole requests, and runs the heavy SQL on each shard alone.

A *part* is a set of flat tables as they were parsed or stored (`parts.py`). A *shard* is the rows of one period of
time, which may lie in several parts (`plan.py`). To *resolve* a shard is to run the SQL on its rows and save the
results (`resolving.py`). A *kit* is a group of such results that are saved together (`kits.py`). `resolver.py` finds or
makes kits, and `merging.py` shows them to the hub's engine as if they had been computed over the whole hub.
"""
