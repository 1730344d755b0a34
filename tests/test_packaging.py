"""An editable install finds files that a wheel would lack, so the lists in pyproject.toml are held against the tree."""

import subprocess
import sys
import tomllib

from tests.support.places import ROOT

SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
FILES = {
    file for top in ("meshhub", "sql") for file in (ROOT / top).rglob("[!.]*.*") if "__pycache__" not in file.parts
}


def folder_of(package):
    return ROOT / ("sql" if package == "meshhub.sql" else package.replace(".", "/"))


def test_every_folder_of_modules_is_a_package_that_the_build_finds():
    assert {file.parent for file in FILES if file.suffix == ".py"} == {f.parent for f in FILES if f.stem == "__init__"}


def test_every_template_asset_and_query_is_listed():
    globs = [(folder_of(package), glob) for package, globs in SETUP["package-data"].items() for glob in globs]
    code = (".py", ".pyi", ".c", ".h", ".so")
    assert {file for folder, glob in globs for file in folder.glob(glob)} >= {f for f in FILES if f.suffix not in code}


def test_on_windows_one_line_says_where_it_runs():
    program = "import sys; sys.platform = 'win32'; import meshhub"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "Linux and macOS" in done.stderr
