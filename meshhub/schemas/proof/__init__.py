"""Finds a value that some schemas allow and others refuse, or proves that there is none."""
