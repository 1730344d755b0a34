"""What pyproject.toml cannot say: `sql/` ships inside the package."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["meshhub", "meshhub.*"]), "meshhub.sql"],
    package_dir={"meshhub": "meshhub", "meshhub.sql": "sql"},
)
