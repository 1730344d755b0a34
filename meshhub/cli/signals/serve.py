"""`meshhub signals serve`: each setting is a flag or a variable, and the flag wins."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from meshhub.cli.output import JsonFlag, warn
from meshhub.cli.signals.shared import TopologyOption, report, topology_in
from meshhub.common.errors import UsageError
from meshhub.signals.server import settings

_PACKAGES_OF_THE_EXTRA = ("a2a", "google", "prometheus_client")


def _setting(flag: str, metavar: str, about: str) -> Any:
    variable = f"{settings.PREFIX}_{flag.upper().replace('-', '_')}"
    return typer.Option(f"--{flag}", metavar=metavar, envvar=variable, help=about)


def serve(
    a2a: Annotated[str | None, _setting("a2a", "MODE", "`serve` turns on the A2A and HTTP routes.")] = None,
    a2a_addr: Annotated[
        str, _setting("a2a-addr", "HOST:PORT", "Where those routes listen.")
    ] = settings.DEFAULT_A2A_ADDRESS,
    a2a_token: Annotated[
        str | None, _setting("a2a-token", "TOKEN", "The bearer token. Other users can see it in `ps`.")
    ] = None,
    a2a_token_file: Annotated[Path | None, _setting("a2a-token-file", "FILE", "A file with the bearer token.")] = None,
    metrics_addr: Annotated[
        str | None, _setting("metrics-addr", "HOST:PORT", "Serve Prometheus metrics at this address.")
    ] = None,
    store: Annotated[
        str | None, _setting("store", "NAME", "`ehdb` keeps the log under --root, and any other name in memory.")
    ] = None,
    root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"Keep the log in this folder.  [env var: {settings.PREFIX}_STORE_ROOT]"),
    ] = None,
    checkpoint_secs: Annotated[
        float | None, _setting("checkpoint-secs", "SECONDS", "Back up the log this often.")
    ] = None,
    topology: TopologyOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Take signals and answer with verdicts over HTTP and A2A.

    A2A is the Agent2Agent protocol. The server can also export Prometheus metrics. Nothing listens until you give --a2a
    serve or --metrics-addr.

    Example: meshhub signals serve --a2a serve --a2a-token-file token.txt --root mesh/
    """
    settings.check_listeners(a2a, metrics_addr)
    # The flag --root selects the durable store. Its environment variable only says where that store would be.
    store = store or ("ehdb" if root else None)
    if not root and (named := os.environ.get(f"{settings.PREFIX}_STORE_ROOT")):
        root = Path(named)
    chosen = settings.Settings(
        root=settings.root_of(store, root),
        a2a_address=settings.address_of(a2a_addr, "a2a-addr") if a2a == "serve" else None,
        token=settings.token_of(a2a_token, a2a_token_file) if a2a == "serve" else "",
        metrics_address=settings.address_of(metrics_addr, "metrics-addr") if metrics_addr else None,
        checkpoint_seconds=settings.seconds_of(checkpoint_secs),
    )
    is_surprise = chosen.root is None and (root or store not in (None, "memory"))
    warnings = ["the store is not ehdb, so the log is in memory and ends with this process"] if is_surprise else []
    try:
        from meshhub.signals.server import run
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _PACKAGES_OF_THE_EXTRA:
            raise
        advice = "in meshhub's source folder, run: pip install '.[a2a]'"
        raise UsageError("signals.missing-extra", f"serve needs the a2a extra, meshhub[a2a]; {advice}") from None

    def announce(facts: dict[str, str]) -> None:
        report(facts, [f"{name}: {fact}" for name, fact in facts.items()], as_json, warnings)

    run.serve(chosen, topology_in(topology), announce, lambda warning: warn([warning]))
