"""The options of every command that reads paths, declared once."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from meshhub.cli.output import say, warn
from meshhub.cli.progress import progress_bar
from meshhub.common.settings import Settings, parse_moment, parse_size
from meshhub.dataset import Dataset, read_dataset

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Snapshots, eval runs and exports, or folders of them.")
]


def _option(name: str, metavar: str | None, words: str) -> Any:
    return typer.Option(name, metavar=metavar, help=words)


@dataclasses.dataclass(frozen=True)
class Reader:
    since: Annotated[
        str | None, _option("--since", "TIME", "Only records that started then or later. A date is UTC midnight.")
    ] = None
    until: Annotated[str | None, _option("--until", "TIME", "Only records that started before then.")] = None
    exclude: Annotated[
        list[str] | None, _option("--exclude", "GLOB", "Leave out matching files and folders. Repeatable.")
    ] = None
    skip_bad_lines: Annotated[
        bool, _option("--skip-bad-lines", None, "Leave out the lines of exports that do not read, and say how many.")
    ] = False
    no_cache: Annotated[bool, _option("--no-cache", None, "Keep nothing on disk after the run.")] = False
    memory_limit: Annotated[
        str | None, _option("--memory-limit", "SIZE", "Such as 1GB. Past it, queries spill to a temporary folder.")
    ] = None
    threads: Annotated[int | None, _option("--threads", "N", "Default: one a core.")] = None
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "Read the exports on this Dask cluster.")] = None

    @property
    def settings(self) -> Settings:
        return Settings(
            since=parse_moment(self.since, "--since"),
            until=parse_moment(self.until, "--until"),
            exclude=self.exclude or (),
            skip_bad_lines=self.skip_bad_lines,
            cache=not self.no_cache,
            memory_bytes=parse_size(self.memory_limit, "--memory-limit"),
            threads=self.threads,
            scheduler=self.scheduler,
        )

    def load(self, paths: Sequence[str]) -> Dataset:
        """Reads the paths, and says on stderr what was left out."""
        with progress_bar() as progress:
            dataset = read_dataset(paths, self.settings, progress)
        warn(dataset.warnings)
        if dataset.window:
            say(f"window: {dataset.window}", err=True)
        return dataset


def reads_paths(command: Callable[..., None]) -> Callable[..., None]:
    """Turns a command's `reader: Reader` parameter into the options that make one."""
    shared = inspect.signature(Reader).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reader"]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared.values())]

    @functools.wraps(command)
    def with_options(**options: Any) -> None:
        command(reader=Reader(**{name: options.pop(name) for name in shared}), **options)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
