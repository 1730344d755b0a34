"""Loading through the library, in this process or in one that a test can stop halfway."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import pytest

import meshhub
from tests.support.records import export, record


def line(execution_id="e", **fields):
    return json.dumps(record("app", execution_id) | fields).encode() + b"\n"


def lines(count, prefix="e"):
    return b"".join(line(f"{prefix}{number}") for number in range(count))


def written(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def asked(question, *paths, **options):
    """One property of the hub, as JSON has it."""
    with meshhub.load(*paths, **options) as hub:
        return msgspec.to_builtins(getattr(hub, question))


def asked_of(question, *records, **options):
    return asked(question, export(Path("records.jsonl"), *records), cache=False, **options)


def refusal(*paths, **options):
    """As `[code] message`."""
    with pytest.raises(meshhub.InputError) as raised:
        meshhub.load(*paths, **options).close()
    return str(raised.value)


def use_blocks_of(monkeypatch, size):
    monkeypatch.setattr("meshhub.ingest.blocks.BLOCK_BYTES", size)


def command_after(setup, *arguments):
    """A command line for meshhub, which first runs the Python in `setup`."""
    return [sys.executable, "-c", f"{setup}\nfrom meshhub.cli.main import run\nrun()", *map(str, arguments)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def long_load(*options, stderr=subprocess.PIPE):
    """`meshhub show`, once it has begun to write parts and far from its end: each of its many lines is a block."""
    written("long.jsonl", lines(20_000))
    Path("tmp").mkdir(exist_ok=True)
    setup = "import meshhub.ingest.blocks as b, meshhub.ingest.batch_pool as s; b.BLOCK_BYTES = 256; s.ARROW_BYTES = 0"
    folders = {"TMPDIR": str(Path("tmp").absolute()), "MESHHUB_CACHE_DIR": str(Path("cache").absolute())}
    command = command_after(setup, "show", "long.jsonl", *options)
    environment = os.environ | folders | {"TERM": "xterm"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            wait_until(lambda: any(Path().rglob("*.parquet")) or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            process.kill()
