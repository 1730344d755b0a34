"""The progress bar of a load. Rich is imported only once the bar is to be drawn."""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from meshhub.ingest.batch_pool import Progress

_LONG_LOAD_S = 0.5


@contextlib.contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """Yields a function that reports progress, or None off a terminal. The bar appears after half a second."""
    started = time.monotonic()
    with contextlib.ExitStack() as stack:

        @functools.cache
        def bar() -> Callable[..., None]:
            from rich import console, progress

            columns = (*progress.Progress.get_default_columns(), progress.DownloadColumn())
            shown = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            return functools.partial(stack.enter_context(shown).update, shown.add_task("reading"))

        def advance(done: int, total: int) -> None:
            if time.monotonic() - started > _LONG_LOAD_S:
                bar()(completed=done, total=total)

        yield advance if sys.stderr.isatty() else None
