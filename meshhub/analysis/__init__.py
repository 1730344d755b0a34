"""Turns the rows of queries into results: trees, waterfalls, causes, spend, health and dependencies."""
