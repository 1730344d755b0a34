"""Chooses the parser: the C scanner if it was built, unless `MESHHUB_PARSER` names another."""

import functools
import importlib
import os

from meshhub.common.errors import UsageError

SCANNER, ARROW, PYTHON = "scanner", "arrow", "python"


@functools.cache
def is_scanner_built() -> bool:
    try:
        importlib.import_module("meshhub.scanner._scanner")
    except ImportError:
        return False
    return True


def chosen_parser() -> str:
    """Returns `SCANNER`, `ARROW` or `PYTHON`."""
    name = os.environ.get("MESHHUB_PARSER", "").strip().lower()
    if name not in ("", SCANNER, ARROW, PYTHON):
        raise UsageError("usage.option-value", f"MESHHUB_PARSER takes scanner, arrow or python; not {name!r}")
    if name == SCANNER and not is_scanner_built():
        advice = "install meshhub again where there is a C compiler, or unset it"
        raise UsageError("usage.option-value", f"MESHHUB_PARSER asks for the scanner, which was not built: {advice}")
    return name or (SCANNER if is_scanner_built() else ARROW)


def parser_line() -> str:
    """The line of `meshhub --version` that names the parser."""
    name = chosen_parser()
    what = {SCANNER: "compiled", ARROW: "pyarrow.json", PYTHON: "one line at a time"}[name]
    return f"parser: {name} ({what}{'' if is_scanner_built() else '; the scanner was not built'})"
