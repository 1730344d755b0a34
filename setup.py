"""What pyproject.toml cannot say: `sql/` ships inside the package, and the scanner is built where that is possible."""

from pathlib import Path

from setuptools import Extension, find_packages, setup

SCANNER = Extension(
    "meshhub.scanner._scanner",
    ["meshhub/scanner/c/module.c"],
    depends=sorted(map(str, Path("meshhub/scanner/c").glob("*.h"))),
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=["-std=c11", "-O3"],
    libraries=["m"],
    py_limited_api=True,
    optional=True,  # without a compiler, `pyarrow.json` does its work
)

setup(
    packages=[*find_packages(include=["meshhub", "meshhub.*"]), "meshhub.sql"],
    package_dir={"meshhub": "meshhub", "meshhub.sql": "sql"},
    ext_modules=[SCANNER],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
