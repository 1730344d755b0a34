"""Prints the lowest version that pyproject.toml allows of each dependency, as constraints for `make test-floors`."""

import re
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
OF_MAINTAINERS = ("dev", "bench")  # No user installs these extras.
EXTRAS = [
    each for extra, listed in PROJECT["optional-dependencies"].items() if extra not in OF_MAINTAINERS for each in listed
]

if __name__ == "__main__":
    for requirement in (*PROJECT["dependencies"], *EXTRAS):
        if not (found := re.match(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", requirement)):
            raise SystemExit(f"{requirement} states no lowest version")
        print(f"{found[1]}=={found[2]}")
