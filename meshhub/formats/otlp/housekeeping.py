"""The paths of GET requests that are housekeeping, such as `/health`, as regular expressions for the SQL.

A new setting must also apply to spans that a history took earlier, and no URL is stored. So a span keeps a hash of each
name in its path, and a glob is hashed in the same way. That cannot work for a `*` within a name, as in `/health*`. Such
a glob is held against the path as the file is read.
"""

import hashlib

from meshhub.common.span_settings import SpanSettings, pattern_of
from meshhub.formats.otlp.protocols import HOUSEKEEPING_PATHS


def patterns(settings: SpanSettings) -> tuple[str, str]:
    """Returns two regular expressions: one for a span's route, and one for its hashed path."""
    globs = _globs(settings)
    return _any_of(globs), _any_of([_hashed(each) for each in globs if _has_whole_names(each)])


def pattern_while_reading(settings: SpanSettings) -> str:
    return _any_of([each for each in _globs(settings) if not _has_whole_names(each)])


def _globs(settings: SpanSettings) -> list[str]:
    return [*(each for each in HOUSEKEEPING_PATHS if each not in settings.not_housekeeping), *settings.housekeeping]


def _any_of(globs: list[str]) -> str:
    return f"({pattern_of(globs)})/?"


def _has_whole_names(glob: str) -> bool:
    return all("*" not in name or not name.strip("*") for name in glob.split("/"))


def _hashed(glob: str) -> str:
    """The same hash as the macro `hashed_path` in `sql/sources/otlp/block/macros.sql`."""
    return "/".join(
        hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()[:12] if name.strip("*") else name
        for name in glob.split("/")
    )
