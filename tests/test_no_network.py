"""The kernel kills the process at its first attempt to make an IP socket, whether Python or a library makes it."""

import platform
import signal
import subprocess
import sys

import pytest

from tests.support.places import DEMO

SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine())

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not SOCKET_CALL, reason="needs Linux's seccomp")

FORBID_IP_SOCKETS = f"""
import ctypes, socket, struct
LOAD, IF_EQUAL, RETURN, ALLOW, KILL = 0x20, 0x15, 0x06, 0x7FFF0000, 0x80000000
steps = [
    (LOAD, 0, 0, 0), (IF_EQUAL, 0, 2, {SOCKET_CALL}),
    (LOAD, 0, 0, 16), (IF_EQUAL, 0, 1, socket.AF_UNIX),
    (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, KILL),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
NO_NEW_PRIVILEGES, SECCOMP, FILTER = 38, 22, 2
assert prctl(NO_NEW_PRIVILEGES, word(1), word(0), word(0), word(0)) == 0
assert prctl(SECCOMP, word(FILTER), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
"""


def guarded(folder, program, *arguments):
    command = [sys.executable, "-c", FORBID_IP_SOCKETS + program, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_guard_catches_a_socket(tmp_path):
    assert guarded(tmp_path, "socket.socket()").returncode == -signal.SIGSYS


@pytest.mark.parametrize(
    ("status", "arguments"),
    [
        (0, ["show", DEMO, "--no-cache", "--html", "mesh.html"]),
        (0, ["sql", DEMO, "-c", "select count(*) from raw_records join executions using (root_execution_id)"]),
        (2, ["sql", DEMO, "-c", "from sqlite_scan('absent.db', 't')"]),  # needs an extension that is not installed
        (0, ["export", DEMO, "--out", "mesh.duckdb"]),
        (5, ["check", DEMO]),
    ],
)
def test_a_command_makes_no_socket(tmp_path, status, arguments):
    done = guarded(tmp_path, "from meshhub.cli.main import run; run()", *arguments)
    assert done.returncode == status, done.stderr
