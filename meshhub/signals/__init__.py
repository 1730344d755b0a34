"""The signal mesh: a log of signals, reduced tier by tier to one verdict that can be replayed."""
