import os

import pytest

from meshhub.scanner.careful import CarefulParser
from meshhub.scanner.choice import is_scanner_built


@pytest.fixture(autouse=True)
def _needs_the_scanner():
    if not is_scanner_built():
        (pytest.fail if os.environ.get("MESHHUB_REQUIRE_SCANNER") else pytest.skip)("the scanner was not built")


@pytest.fixture
def left_to_python(monkeypatch):
    """The lines that reach the careful parser."""
    lines, read = [], CarefulParser.read
    monkeypatch.setattr(CarefulParser, "read", lambda *arguments: (lines.append(arguments[2]), read(*arguments)))
    return lines
