"""The base class of every result. Its fields are snake_case in Python and camelCase in JSON."""

import msgspec


class Value(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A field at its default is left out of the JSON, so the only default that a field may have is `None`."""
