"""What a killed run leaves beside an output is removed by the next, and a living run's draft is not."""

import signal
import subprocess
import sys
from pathlib import Path

from meshhub.common.atomic import replacing, write_atomically

KILLED = """
import os, pathlib, signal
from meshhub.common.atomic import replacing
with replacing(pathlib.Path("file")) as file, replacing(pathlib.Path("folder")) as folder:
    file.write_text("half")
    pathlib.Path(f"{file}.wal").write_text("log")
    folder.mkdir()
    (folder / "half").touch()
    os.kill(os.getpid(), signal.SIGKILL)
"""


def names():
    return sorted(each.name for each in Path().iterdir())


def test_the_next_output_in_the_folder_removes_what_a_killed_run_left():
    assert subprocess.run([sys.executable, "-c", KILLED], check=False).returncode == -signal.SIGKILL
    assert len(list(Path().glob("*.draft*"))) == 3
    Path(".meshhub-0123456789ab.draft").touch()  # as the first release leaves one, without a lock
    Path("mine.draft").touch()
    write_atomically(Path("page.html"), b"whole")
    assert names() == ["mine.draft", "page.html"]


def test_the_draft_of_a_living_run_stays():
    with replacing(Path("slow")) as draft:
        draft.write_text("half, then whole")
        write_atomically(Path("quick"), b"")
    assert (names(), Path("slow").read_text()) == (["quick", "slow"], "half, then whole")
