"""Turns Ctrl+C and SIGTERM into `KeyboardInterrupt`, but never in the middle of an import.

There it would abort the process inside DuckDB's or Arrow's start-up, or be printed and then ignored.
"""

import signal
from types import FrameType

_RETRY_SECONDS = 0.01


def handle_interrupts() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a shell's background job
        signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)  # a cancelled CI job cleans up as Ctrl+C does
    signal.signal(signal.SIGALRM, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS if frame else 0)
    if not frame:
        raise KeyboardInterrupt
