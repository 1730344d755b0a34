"""The names of dimensions, and conditions on them as a user types them."""

from typing import NamedTuple

from meshhub.common.errors import UsageError
from meshhub.common.text import well_formed

# Every other dimension is an attribute. `sql/staging/attributes.sql` renames an attribute that has one of these keys.
DIMENSIONS = (
    "application", "team", "workflow", "version", "config", "prompt", "model", "caller", "entry", "tenant", "user",
    "session", "environment",
)  # fmt: skip


class Condition(NamedTuple):
    """One `--where` condition. `key` is the name of a dimension, or APPLICATION:KEY."""

    key: str
    value: str
    is_negated: bool = False

    def __str__(self) -> str:
        return f"{self.key}{'!=' if self.is_negated else '='}{self.value}"


def parse_condition(text: str) -> Condition:
    """Parses `KEY=VALUE` or `KEY!=VALUE`. It splits at the first `=`, and strips blanks from both sides."""
    key, equals, value = well_formed(text).partition("=")
    if not (equals and key.removesuffix("!").strip()):
        raise UsageError("usage.option-value", f"--where takes KEY=VALUE or KEY!=VALUE, not {text!r}")
    return Condition(key.removesuffix("!").strip(), value.strip(), key.endswith("!"))


def parse_between(text: str) -> tuple[Condition, Condition]:
    """Parses the `KEY=A,B` of `--between` into the conditions KEY=A and KEY=B."""
    key, _, values = well_formed(text).partition("=")
    old, *new = (each.strip() for each in values.split(","))
    if not (key.strip() and not key.endswith("!") and old and len(new) == 1 and new[0] and old != new[0]):
        message = f"--between takes a key and two different values, such as version=2.3.0,2.4.0; not {text!r}"
        raise UsageError("usage.option-value", message)
    return Condition(key.strip(), old), Condition(key.strip(), new[0])
