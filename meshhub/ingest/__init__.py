"""Finds the input files, cuts them into blocks, has threads or a cluster read those, and caches the outcome."""
