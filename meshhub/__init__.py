"""Shows a mesh of agent applications from their OpenTelemetry traces, and from the files that AGBoss writes.

The names in `__all__` are the library. The modules beneath it are free to change between releases.
"""

# Nothing is imported before it is used, not even `typing`: the command can answer Ctrl+C only once this file has run,
# and one that reads no hub has no need of DuckDB.
import sys

if sys.platform == "win32":
    raise SystemExit("meshhub runs on Linux and macOS. On Windows, run it in WSL.")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from meshhub.common.errors import InputError, MeshhubError, UsageError
    from meshhub.common.version import VERSION as __version__
    from meshhub.hub import Hub, load

__all__ = ["Hub", "InputError", "MeshhubError", "UsageError", "__version__", "load"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__version__":
        return import_module("meshhub.common.version").VERSION
    if name in __all__:
        return getattr(import_module("meshhub.common.errors" if name.endswith("Error") else "meshhub.hub"), name)
    raise AttributeError(f"module 'meshhub' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
