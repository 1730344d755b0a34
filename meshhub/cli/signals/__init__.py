"""`meshhub signals`: the commands of the signal mesh."""

import typer

from meshhub.cli.signals.demo import demo
from meshhub.cli.signals.log import append, cascade, checkpoint, replay, restore
from meshhub.cli.signals.serve import serve

command = typer.Typer(
    help="Reduce signals, tier by tier, to one verdict that can be replayed.\n\nExample: meshhub signals demo"
)
for _subcommand in (demo, append, cascade, replay, checkpoint, restore, serve):
    command.command()(_subcommand)
