"""The whole mesh of AGBoss agent applications, from the files that their CI saves.

The names in `__all__` are the library. The modules beneath it are free to change between releases.
"""

import sys
from typing import TYPE_CHECKING, Any

if sys.platform == "win32":
    raise SystemExit("meshhub runs on Linux and macOS. On Windows, run it in WSL.")

from meshhub.common.errors import InputError, MeshhubError, UsageError
from meshhub.common.version import VERSION as __version__

if TYPE_CHECKING:
    from meshhub.hub import Hub, load

__all__ = ["Hub", "InputError", "MeshhubError", "UsageError", "__version__", "load"]


def __getattr__(name: str) -> Any:
    # Late, so that a command which reads no hub does not import DuckDB.
    if name in ("Hub", "load"):
        import meshhub.hub

        return getattr(meshhub.hub, name)
    raise AttributeError(f"module 'meshhub' has no attribute {name!r}")
