"""The `meshhub` command, and `python -m meshhub`. Ctrl+C gets one line even before the command line is imported."""

import sys


def start() -> None:
    try:
        from meshhub.cli.main import run

        run()
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    start()
