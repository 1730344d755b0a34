"""Benchmarks, and the generator of the made-up hubs that they read. Every figure is a ratio within one run."""
