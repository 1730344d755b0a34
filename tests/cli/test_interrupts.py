"""Ctrl+C at any moment gives one line and the status 130."""

import os
import subprocess
import sys

import pytest

from tests.support.loading import written
from tests.support.places import MESHHUB, ROOT

_SIGNALS_ITSELF = b"""
import os, signal, time
try:
    os.kill(os.getpid(), signal.%s)
    time.sleep(0.05)
except KeyboardInterrupt:
    os.abort()  # as a compiled module does
def __getattr__(name):
    return lambda *_, **__: time.sleep(20)
"""


@pytest.mark.parametrize("name", [b"SIGINT", b"SIGTERM"])
def test_it_waits_for_an_import_to_end(name):
    written("platformdirs.py", _SIGNALS_ITSELF % name)
    done = subprocess.run([*MESHHUB, "cache", "clear"], env=os.environ | {"MESHHUB_CACHE_DIR": ""}, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"interrupted\n")


def test_nothing_is_imported_before_it_can_be_answered():
    script = "import sys; before = set(sys.modules); import meshhub.__main__; print(*set(sys.modules) - before)"
    imported = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, text=True)
    assert sorted(imported.split()) == ["meshhub", "meshhub.__main__"]
