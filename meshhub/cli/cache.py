"""`meshhub cache`: what is kept between runs."""

import typer

from meshhub.cli.output import JsonFlag, print_result, say
from meshhub.common.text import counted, format_bytes
from meshhub.ingest import cache

command = typer.Typer(
    help="See or clear the cache, which makes a second run on the same files faster.\n\nExample: meshhub cache info",
    rich_markup_mode=None,
)


@command.command()
def info(as_json: JsonFlag = False) -> None:
    """Print where the cache is, and how large it is."""
    folder, limit = cache.cache_folder(), cache.size_limit()
    entries = cache.entries(folder)
    size = sum(entry.bytes for entry in entries)
    say(f"{folder}: {_amount(len(entries), size)} (the limit is {format_bytes(limit)})", err=as_json)
    if as_json:
        print_result("cache", {"folder": str(folder), "entries": len(entries), "bytes": size, "limitBytes": limit})


@command.command()
def clear(as_json: JsonFlag = False) -> None:
    """Empty the cache. Your inputs, and any other files in its folder, are left alone."""
    folder = cache.cache_folder()
    removed = cache.clear(folder)
    size = sum(entry.bytes for entry in removed)
    say(f"{folder}: removed {_amount(len(removed), size)}", err=as_json)
    if as_json:
        print_result("cache", {"folder": str(folder), "removedEntries": len(removed), "removedBytes": size})


def _amount(entries: int, size: int) -> str:
    return f"{counted(entries, 'entry', 'entries')}, {format_bytes(size)}"
