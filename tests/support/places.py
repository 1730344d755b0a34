"""Where tests find the project, and the files beside it that not every checkout has."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "fixtures" / "hub"
SHARED = ROOT.parent / "shared"
MESHHUB = [sys.executable, "-m", "meshhub"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the published AGBoss files are not beside the checkout")
