"""`python -m meshhub`."""

from meshhub.cli.main import run

run()
