"""`meshhub ui`: the page, a search of the records and a JSON API, on this machine only."""

import contextlib
import secrets
from typing import Annotated

import typer

from meshhub.cli.output import JsonFlag, print_result, say
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.text import counted


@reads_paths
def command(
    paths: Paths,
    reader: Reader,
    port: Annotated[int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="0 takes a free one.")] = 4318,
    as_json: JsonFlag = False,
) -> None:
    """Serve the page, a search of every execution, and a JSON API on 127.0.0.1.

    Example: meshhub ui artifacts/
    """
    from meshhub.common.serving import listen, serve, url_of
    from meshhub.ui.app import build_app, warm_up
    from meshhub.ui.watching import Watcher

    token = secrets.token_hex(16)
    dataset = reader.load(paths, follows_files=True)
    with contextlib.closing(Watcher(dataset, token)) as watcher:
        applications = len(dataset.applications)
        warm_up(watcher)
        listener = listen("127.0.0.1", port)
        url = f"{url_of(listener)}/?token={token}"

        def announce() -> None:
            say(f"hub ui: {url}   (Ctrl+C to stop)", err=as_json)
            say(f"inputs: {', '.join(paths)} · {counted(applications, 'application')}", err=as_json)
            if as_json:
                print_result("hub", {"url": url}, dataset.warnings)

        serve({listener: build_app(watcher, listener.getsockname()[1], token)}, announce)
