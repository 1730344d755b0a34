"""The prompt, through a real pseudo-terminal."""

import contextlib
import os
import pty
import select
import subprocess
import termios
from pathlib import Path

import pytest

from meshhub.query.prompt import is_complete
from tests.support.loading import command_after, wait_until

OWN_TERMINAL = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)"  # so that Ctrl+C sends its signal
LISTENING = "\x1b[?2004h"  # the prompt turns bracketed paste on once it has the terminal


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.unread = b""

    def until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], 30)[0], self.unread
            self.unread += os.read(self.descriptor, 65536)
        seen, _, self.unread = self.unread.partition(text.encode())
        return seen.decode()

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def answer(self, keys, expected):
        """Types, sees the text, and waits for the next prompt."""
        self.type(keys)
        return self.until(expected) + self.until(LISTENING)


@contextlib.contextmanager
def session():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 200))
    environment = os.environ | {"TERM": "xterm", "MESHHUB_HISTORY": "history", "PROMPT_TOOLKIT_NO_CPR": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = command_after(OWN_TERMINAL, "sql", "in.jsonl")
    with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as process:
        try:
            terminal = Terminal(ours)
            terminal.until(LISTENING)
            yield terminal
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_a_session_and_its_history(small):
    with session() as terminal:
        terminal.answer(".views\r", "One row per call between applications")
        terminal.answer(".describe edges\r", "The caller's tools, sorted.")
        terminal.answer(".nope\r", "there is no command .nope")
        terminal.answer("select nope from steps;\r", "Binder Error")
        terminal.answer("half a thought\x03", "half a thought")
        terminal.type("copy (select 1) to 'begun.csv'; select max(hash(range)) from range(1000000000000);\r")
        wait_until(Path("begun.csv").exists)
        terminal.answer("\x03", "interrupted")
        terminal.answer(".format csv\r", ".format csv")
        assert "\x07" not in terminal.answer("select chr(7) || ';' as bell;\r", '"\\x07;"')
        terminal.answer("select sum(spend_usd) * 1000 as n\rfrom executions;\r", "n\r\n750\r\n")
        terminal.type("\x04")
    assert Path("history").stat().st_mode & 0o777 == 0o600
    with session() as terminal:
        terminal.until("meshhub>")
        terminal.type("\x1b[A")
        terminal.until("from executions;")
        terminal.answer("\r", "750\r\n(1 row)")
        terminal.type(".quit\r")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("select 'é';  -- done", True),
        (".views", True),
        ("", True),
        ("select 1", False),
        ("select 'a;", False),
        ("select 1 -- ;", False),
        ("select 1; select 2", False),
    ],
)
def test_enter_runs_a_statement_that_has_ended(text, expected):
    assert is_complete(text) == expected
