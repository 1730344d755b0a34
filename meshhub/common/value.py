"""The base of every result: snake_case in Python, camelCase in JSON, where a value that does not exist is left out."""

import msgspec


class Value(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """Give a field a default only if it is `None`, since a field at its default is not written."""
