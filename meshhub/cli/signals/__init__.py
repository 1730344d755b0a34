"""`meshhub signals`: the commands of the signal mesh."""

import typer

command = typer.Typer(help="Reduce signals, tier by tier, to one verdict that can be replayed.")
