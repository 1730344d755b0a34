"""The settings of `signals serve`, which are checked before anything is opened. Each feature is off by default."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from meshhub.common import limits
from meshhub.common.errors import InputError, UsageError
from meshhub.signals.events import shown
from meshhub.signals.reading.text import small_text

PREFIX = "NOETL_SIGNAL_MESH"
DEFAULT_A2A_ADDRESS = "127.0.0.1:8787"

_ADDRESS = re.compile(r"(?:\[(?P<v6>[^\]]+)\]|(?P<host>[^:\s/]+)):(?P<port>[0-9]{1,5})")
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Settings:
    """The checked settings. A feature whose field is None is off, and without a `root` the log is in memory."""

    root: Path | None = None
    a2a_address: tuple[str, int] | None = None
    token: str = field(default="", repr=False)
    metrics_address: tuple[str, int] | None = None
    checkpoint_seconds: float | None = None


def _setting(flag: str, variable: str | None = None) -> str:
    return f"--{flag} ({PREFIX}_{variable or flag.upper().replace('-', '_')})"


def check_listeners(a2a: str | None, metrics_address: str | None) -> None:
    if a2a != "serve" and not metrics_address:
        choices = f"set {_setting('a2a')} to serve, or {_setting('metrics-addr')} to HOST:PORT"
        raise UsageError("signals.nothing-to-serve", f"no listener is on: {choices}")


def root_of(store: str | None, root: Path | None) -> Path | None:
    if store == "ehdb" and root is None:
        raise UsageError("usage.missing-argument", f"the ehdb store needs {_setting('root', 'STORE_ROOT')}")
    return root if store == "ehdb" else None


def address_of(text: str, flag: str) -> tuple[str, int]:
    found = _ADDRESS.fullmatch(text.strip())
    if not found or int(found["port"]) > 65535:
        problem = f"{shown(text)} is not HOST:PORT, such as {DEFAULT_A2A_ADDRESS}"
        raise UsageError("usage.option-value", f"{_setting(flag)}: {problem}")
    return found["v6"] or found["host"], int(found["port"])


def token_of(given: str | None, file: Path | None) -> str:
    """Returns the bearer token, from the option or the file. No error message may contain the token."""
    either = f"{_setting('a2a-token')} or {_setting('a2a-token-file')}"
    if given and file:
        raise UsageError("usage.option-value", f"give {either}, not both")
    try:
        token = (small_text(file, limits.TOKEN_FILE_BYTES) if file else given or "").strip()
    except InputError as error:
        raise UsageError("signals.no-token", f"no bearer token: {error.message}") from None
    if not token:
        cause = f"{file} is empty" if file else f"give {either}"
        raise UsageError("signals.no-token", f"A2A is never served without a bearer token: {cause}")
    if not _TOKEN.fullmatch(token):
        raise UsageError("usage.option-value", "the bearer token must be one word of printable ASCII")
    return token


def seconds_of(seconds: float | None) -> float | None:
    if seconds is not None and not (math.isfinite(seconds) and 0 <= seconds <= 10**9):
        raise UsageError("usage.option-value", f"{_setting('checkpoint-secs')} is not a number of seconds")
    return seconds or None
