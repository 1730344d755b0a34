"""The page of error codes. A test holds this list against the codes in the source."""

from collections.abc import Iterator

from meshhub.common.errors import EXIT_BAD_INPUT, EXIT_GATE, EXIT_OWN_FAULT, EXIT_USAGE

_OVER_HTTP = "–"

CODES: dict[str, tuple[int | str, str]] = {
    "usage.missing-argument": (EXIT_USAGE, "A path, a query or a required option is missing"),
    "usage.unknown-option": (EXIT_USAGE, "There is no such option or command"),
    "usage.option-value": (EXIT_USAGE, "An option or argument has a value that cannot be used"),
    "hub.input-not-found": (EXIT_BAD_INPUT, "A path does not exist"),
    "hub.input-unreadable": (EXIT_BAD_INPUT, "A file or folder cannot be read, or keeps changing while it is read"),
    "hub.input-schema": (EXIT_BAD_INPUT, "A file is of another kind or a newer schema, or has a bad line or field"),
    "hub.input-limit": (EXIT_BAD_INPUT, "An input is past one of the [limits](limits.md)"),
    "hub.duplicate-application": (
        EXIT_BAD_INPUT,
        "Two different snapshots, tool lists or agent cards describe one version of an application",
    ),
    "hub.query": (EXIT_USAGE, "DuckDB refused your query; the message is its own"),
    "hub.report-too-large": (EXIT_USAGE, "The page would be past its limit: lower `--trees`"),
    "hub.output-unwritable": (EXIT_USAGE, "An output cannot be written; what was there before is unchanged"),
    "hub.out-of-memory": (EXIT_USAGE, "The run needs more memory than `--memory-limit` or the system allows"),
    "hub.out-of-disk": (EXIT_USAGE, "The temporary folder is full or cannot be written"),
    "hub.cluster": (EXIT_USAGE, "The cluster of `--scheduler` is out of reach, or is not set up as this machine is"),
    "hub.port-in-use": (EXIT_USAGE, "Another program listens on the port"),
    "hub.cannot-listen": (EXIT_USAGE, "The address cannot be bound"),
    "hub.closed": (EXIT_USAGE, "A program used a `Hub` after closing it"),
    "hub.internal": (EXIT_OWN_FAULT, "A fault in meshhub. `MESHHUB_DEBUG=1` shows the traceback"),
    "check.config": (EXIT_BAD_INPUT, "The gate's settings do not parse, or have an unknown key or a bad value"),
    "signals.conflict": (EXIT_BAD_INPUT, "A signal is already in the log with another class or value"),
    "signals.payload-too-large": (EXIT_BAD_INPUT, "An event is past its limit. A verdict holds about 10,000 agents"),
    "signals.topology": (EXIT_BAD_INPUT, "A topology is not TOML, or has a bad key or child, a cycle or several tops"),
    "signals.overflow": (EXIT_BAD_INPUT, "An aggregate is too large for a 64-bit float"),
    "signals.stale-read": (EXIT_USAGE, "`--at` is past the head of the log"),
    "signals.no-store": (EXIT_BAD_INPUT, "The root has no log"),
    "signals.needs-restore": (EXIT_BAD_INPUT, "The root has only its substrate"),
    "signals.nothing-sealed": (EXIT_BAD_INPUT, "There is nothing to restore from"),
    "signals.local-exists": (EXIT_USAGE, "`restore` found a local log in its way"),
    "signals.log-not-empty": (EXIT_USAGE, "`demo` found other records in the log"),
    "signals.damaged-log": (EXIT_BAD_INPUT, "A record is not what was written"),
    "signals.damaged-substrate": (EXIT_BAD_INPUT, "A sealed file is not what was written"),
    "signals.diverged": (EXIT_BAD_INPUT, "`local/` and `substrate/` hold different logs"),
    "signals.replay-mismatch": (EXIT_BAD_INPUT, "A logged cascade does not follow from its signals"),
    "signals.store-format": (EXIT_BAD_INPUT, "A newer release wrote the store"),
    "signals.store-busy": (EXIT_USAGE, "Another process kept the write lock for too long"),
    "signals.nothing-to-serve": (EXIT_USAGE, "`serve` was given no listener"),
    "signals.no-token": (EXIT_USAGE, "A2A is never served without a bearer token"),
    "signals.missing-extra": (EXIT_USAGE, "`serve` needs the `a2a` extra"),
    "signals.append-failed": (_OVER_HTTP, "The server could not add the signals to the log"),
    "signals.incompatible-protocol": (_OVER_HTTP, "The request names a protocol version that is not served"),
    "signals.no-such-task": (_OVER_HTTP, "No task has that id"),
    "signals.terminal": (_OVER_HTTP, "The task has ended, and cannot move"),
    "signals.not-interrupted": (_OVER_HTTP, "Only an interrupted task can be resumed"),
}

_INTRODUCTION = f"""
A failure is one line on stderr, `[code] message`. With `--json`, stdout also holds
`{{"schema": 1, "ok": false, "command", "error": {{"code", "message"}}}}`. The [library](library.md) raises
the same codes. They stay the same from release to release; messages may improve.

| Exit status | Meaning |
|---|---|
| 0 | Done. A closed pipe is no failure |
| {EXIT_OWN_FAULT} | A fault in meshhub |
| {EXIT_USAGE} | What was asked cannot be done as asked |
| {EXIT_BAD_INPUT} | Bad input |
| {EXIT_GATE} | [`check`](gate.md) or [`verdict`](signals/README.md#one-verdict-for-ci) said no |
| 130 | Stopped by Ctrl+C or SIGTERM. A server that is stopped so exits 0 |

Codes with no exit status occur only in the answers of [`signals serve`](signals/server.md).
Findings have codes too: see [contracts](contracts.md) and [the gate](gate.md).

| Code | Exit | Cause |
|---|---|---|"""


def error_lines() -> Iterator[str]:
    yield from ("# Errors", _INTRODUCTION)
    yield from (f"| `{code}` | {status} | {cause} |" for code, (status, cause) in CODES.items())
