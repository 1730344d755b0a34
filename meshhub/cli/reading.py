"""Gives every command that reads paths the shared options, and loads its paths with them."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from meshhub.cli.output import say, warn
from meshhub.cli.progress import progress_bar
from meshhub.common.options import Options
from meshhub.dataset import Dataset, read_dataset
from meshhub.ingest.batch_pool import Progress
from meshhub.narrowing import require_known_names

Paths = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH...",
        help="OpenTelemetry trace files, folders or buckets of them, histories, exports, or the files that AGBoss"
        " applications write. - is standard input.",
    ),
]


_RESOURCE_OPTIONS = ("cache", "memory_limit", "threads", "scheduler")  # The help lists these under their own heading.
_OUTPUT_OPTIONS = ("html", "out")
_STREAMS = ("/dev/stdout", "/dev/stderr")  # which the shell may have pointed at files
_THREADS_AHEAD = 2
_LEAST_MEMORY_AHEAD = 4 * 10**9  # queries side by side need room side by side


@dataclasses.dataclass(frozen=True)
class Reader(Options):
    outputs: Sequence[str] = ()

    def read(
        self, paths: Sequence[str], meanwhile: Callable[[], object] | None = None, **changed_settings: Any
    ) -> Dataset:
        """Reads the paths, and leaves it to the caller to check the names and to print the warnings."""
        settings = dataclasses.replace(self.settings, outputs=[*self.outputs, *_STREAMS], **changed_settings)
        with progress_bar() as progress:
            return read_dataset(paths, settings, _also(meanwhile, progress))

    def load(
        self,
        paths: Sequence[str],
        *,
        meanwhile: Callable[[], object] | None = None,
        ahead: Sequence[str] = (),
        **changed_settings: Any,
    ) -> Dataset:
        """Reads the paths, refuses a name in the options that matches nothing, and says on stderr what was left out.

        `meanwhile` is called while blocks are parsed. The dataset's results named in `ahead` are then worked out in the
        background, which pays for a caller that will ask for nearly all of them.
        """
        dataset = self.read(paths, meanwhile, **changed_settings)
        require_known_names(dataset)
        if ahead:
            _work_ahead(dataset, ahead)
        warn(dataset.warnings)
        if dataset.window:
            say(f"window: {dataset.window}", err=True)
        if dataset.narrowing:
            say(f"narrowed to {dataset.narrowing}", err=True)
        return dataset


def _work_ahead(dataset: Dataset, results: Sequence[str]) -> None:
    """Starts on these results in the background, unless memory is short or the cache has their answers."""
    settings, engine = dataset.settings, dataset.engine
    has_room = settings.thread_count > 1 and (settings.memory_budget or math.inf) >= _LEAST_MEMORY_AHEAD
    if has_room and not engine.remembers("health/durations"):  # only a caller that wants every result runs this query
        engine.work_ahead([functools.partial(getattr, dataset, name) for name in results], _THREADS_AHEAD)


def _also(work: Callable[[], object] | None, progress: Progress | None) -> Progress | None:
    def advance(done: int, total: int) -> None:
        if work and done < total:
            work()
        if progress:
            progress(done, total)

    return advance


def reads_paths(command: Callable[..., None]) -> Callable[..., None]:
    """Turns a command's `reader: Reader` parameter into the options that make one.

    A parameter of the command's own takes the place of the shared option of the same name.
    """
    own = {name: each for name, each in inspect.signature(command).parameters.items() if name != "reader"}
    shared = [each for each in dataclasses.fields(Options) if each.name not in own]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own.values()]
    parameters += map(_parameter, shared)

    @functools.wraps(command)
    def with_options(**options: Any) -> None:
        given = {each.name: _value(each, options.pop(each.name)) for each in shared}
        outputs = [options[name] for name in _OUTPUT_OPTIONS if options.get(name)]
        command(reader=Reader(outputs=outputs, **given), **options)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def _parameter(option: dataclasses.Field[Any]) -> inspect.Parameter:
    about = option.metadata
    kind: Any = list[str] | None if option.default == () else int | None if option.type == int | None else str | None
    is_switch = about["metavar"] is None
    heading = f"Shared options: {'speed and memory' if option.name in _RESOURCE_OPTIONS else 'what to read'}"
    declared = typer.Option(about["flag"], metavar=about["metavar"], help=about["help"], rich_help_panel=heading)
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if is_switch else None,
        annotation=Annotated[bool if is_switch else kind, declared],
    )


def _value(option: dataclasses.Field[Any], typed: Any) -> Any:
    if option.metadata["metavar"] is None:
        return option.default != typed
    return option.default if typed is None else typed
