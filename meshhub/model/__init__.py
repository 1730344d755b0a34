"""The typed results that a hub gives, and the columns of the flat tables.

A `Value` appears in JSON output with its fields as keys, so its released fields cannot be renamed.
"""
