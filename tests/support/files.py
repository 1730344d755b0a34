"""Files that are old enough for the cache to trust."""

import time


def settle(*paths):
    """Waits until another write to any of the files, or those under the folders, would show in its change time."""
    changed = max(file.stat().st_ctime_ns for path in paths for file in (path, *path.rglob("*")))
    has_whole_seconds = changed % 10**9 == 0
    time.sleep(max(0, changed / 10**9 + (2.1 if has_whole_seconds else 0.03) - time.time()))
