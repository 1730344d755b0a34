"""What a file's name says: whether it is read when found in a folder, and whether passing it over needs a warning."""

import re

_PACKED = r"(\.gz|\.zst)?"
# A Collector that rotates a file puts the time, and perhaps a reason, before the last ending of its name.
_PACKED_AND_ROTATED = r"((-\d{4}-\d\d-\d\dT[-.\d]+(-[a-z]+)?)?\.(gz|zst))?"
_INPUT = re.compile(rf"\.(json|jsonl|ndjson){_PACKED_AND_ROTATED}\Z", re.IGNORECASE)
_LINES = re.compile(rf"\.(jsonl|ndjson){_PACKED_AND_ROTATED}\Z", re.IGNORECASE)
_ARCHIVE = re.compile(rf"(\.(tar|tgz|tbz2?|txz|tzst|bz2|xz|7z|rar|lz4|br|zip){_PACKED}|^[^.]+\.(gz|zst))\Z", re.I)
_ROTATED = re.compile(r"\.(jsonl|ndjson)[-._~](?!(sha\d*|md5|sig|asc|crc|lock)\Z)|\.json[-._]\d", re.IGNORECASE)
_NO_INPUT = re.compile(r"\.(md|html?|css|js|png|jpe?g|svg|pdf|parquet|duckdb|toml|ya?ml|sha\d*|md5)\Z", re.IGNORECASE)
_OWN_WORK = re.compile(r"meshhub-parts|meshhub-run-\w+|\.meshhub-[0-9a-f]+\.(draft|old|lock)(\.wal)?")


def is_input(name: str) -> bool:
    return bool(_INPUT.search(name))


def must_read(name: str) -> bool:
    """Whether a fault in a file of this name ends the run.

    Any other faulty file that is found in a folder is skipped.
    """
    return name.endswith((".json", ".jsonl", ".jsonl.gz", ".jsonl.zst"))


def is_json_lines(name: str) -> bool:
    return bool(_LINES.search(name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def may_hold_records(name: str) -> bool:
    """Whether a file that is not read is an archive or a rotated record file."""
    last = name.rpartition("/")[2]
    return bool(_ARCHIVE.search(last) or _ROTATED.search(last))


def is_surely_no_input(name: str) -> bool:
    """Whether the name is that of a picture, a page or the like, so that no request is spent on looking inside."""
    return bool(_NO_INPUT.search(name))


def is_own_work(entry: str) -> bool:
    """Whether a folder's entry is meshhub's cache, or a temporary file of a run."""
    return bool(_OWN_WORK.fullmatch(entry))
