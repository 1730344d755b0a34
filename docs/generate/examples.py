"""Runs the commands that the README and the guides show, and puts their real output under them.

In a `console` block, each line that starts with `$ ` is a command: `meshhub …`, `python FILE` or `echo $?`. A command
that does not exit 0 must be followed by `echo $?`, so that the page shows it. Two comments may stand above a block:

    <!-- file: NAME -->       The block is a file that later commands use.
    <!-- excerpt: REGEX -->   Only the output's paragraphs that match are shown, with … for the rest.
"""

import contextlib
import io
import itertools
import re
import runpy
import shlex
import shutil
from pathlib import Path

from meshhub.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
PAGES_WITH_EXAMPLES = [ROOT / "README.md", *sorted((ROOT / "docs" / "guides").glob("*.md"))]

_BLOCK = re.compile(
    r"^(?:<!-- (?:file: (?P<file>\S+)|excerpt: (?P<excerpt>[^\n]+)) -->\n)?```(?P<language>\w+)\n(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)  # A backslash continues a command on the next line.
_SHOW_STATUS = "echo $?"


def with_real_output(folder: Path) -> dict[Path, str]:
    """Each page's text as it should be. The commands run in `folder`, beside a copy of `fixtures/`."""
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    terminal = _Terminal()
    with contextlib.chdir(folder):
        return {page: _BLOCK.sub(terminal.fill, page.read_text("utf-8")) for page in PAGES_WITH_EXAMPLES}


class _Terminal:
    """Runs blocks in this process. A command that several pages show runs once."""

    def __init__(self) -> None:
        self._results: dict[str, tuple[int, str]] = {}

    def fill(self, block: re.Match[str]) -> str:
        if block["file"]:
            Path(block["file"]).write_text(block["body"], "utf-8")
        if block["language"] != "console":
            return block[0]
        text, status = block.string[block.start() : block.start("body")], 0
        for command, following in itertools.pairwise([*_COMMAND.findall(block["body"]), ""]):
            if command == _SHOW_STATUS:
                output = f"{status}\n"
            else:
                status, output = self._result(command)
                if bool(status) != (following == _SHOW_STATUS):
                    raise ValueError(f"`{command}` exits {status}, which its page does not expect:\n{output}")
                if block["excerpt"]:
                    output = excerpt(output, block["excerpt"])
            text += f"$ {command}\n{output}"
        return f"{text}```"

    def _result(self, command: str) -> tuple[int, str]:
        if command not in self._results:
            self._results[command] = _run(command)
        return self._results[command]


def _run(command: str) -> tuple[int, str]:
    """The exit status, and stdout and stderr together as a terminal shows them."""
    printed, status = io.StringIO(), 0
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        match shlex.split(command.replace("\\\n", "")):
            case ["meshhub", *arguments]:
                status = main(arguments)
            case ["python", script]:
                runpy.run_path(script)
            case _:
                raise ValueError(f"`{command}` is not a command that the pages can run")
    return status, printed.getvalue()


def excerpt(output: str, pattern: str) -> str:
    """The paragraphs of `output` that match, with one … for each run of the others."""
    runs = itertools.groupby(output.rstrip("\n").split("\n\n"), lambda paragraph: bool(re.search(pattern, paragraph)))
    parts = ["\n\n".join(paragraphs) if is_shown else "…" for is_shown, paragraphs in runs]
    if parts == ["…"]:
        raise ValueError(f"nothing matches the excerpt `{pattern}` in:\n{output}")
    return "\n".join(parts) + "\n"
