"""Finds the input files, cuts them into blocks, has threads or a cluster parse those, and caches the results.

Start at `loader.py`. A *source* is one input file, and its *stamp* changes whenever it does. A *piece* is a range of a
file's lines, and a *block* is one or more pieces that are parsed together. Parsing a block gives a *part*, and parts
are cached in *batches*. A *reading* is everything that was read from all the paths.

Every command reads through this package. The command `meshhub ingest` is in `meshhub/history`.
"""
