"""`meshhub signals`: the commands of the signal mesh."""

import typer

from meshhub.cli.signals.demo import demo
from meshhub.cli.signals.log import append, cascade, checkpoint, replay, restore
from meshhub.cli.signals.serve import serve

command = typer.Typer(
    help="""Log numeric readings, and reduce them to one verdict that anyone can check later.

    A signal is one reading, such as a temperature or an error rate. A topology says how signals are combined, tier by
    tier, into one number. The verdict is that number, and whether it reaches a threshold. These commands read no
    traces: `meshhub verdict` does that.

    Example: meshhub signals demo
    """
)
for _subcommand in (demo, append, cascade, replay, checkpoint, restore, serve):
    command.command()(_subcommand)
