"""The `meshhub` command, and `python -m meshhub`. Ctrl+C gets one line even while the command line is imported."""

import sys
from typing import NoReturn


def start() -> NoReturn:
    try:
        from meshhub.cli.main import run
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)
    run()


if __name__ == "__main__":
    start()
