"""The backup of the log: Parquet segments, and a manifest that lists each with its checksum once it is on disk."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from meshhub.common.atomic import flush, replacing
from meshhub.common.errors import InputError, reason_of
from meshhub.signals.events import COLUMNS, STREAM, Row, canonical_lines
from meshhub.signals.store.database import FORMAT, check_format
from meshhub.signals.store.log import Span

DAMAGED = "signals.damaged-substrate"
_ROW_GROUP = 65_536  # Small enough that summing only the newest signals reads few older ones.


class _Format(msgspec.Struct):
    format: int


class _Manifest(_Format):
    stream: str
    segments: list[Span]


class Substrate:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = folder / "manifest.json"
        self._checked: set[tuple[Span, int]] = set()

    def sealed(self) -> list[Span]:
        """The spans that the manifest lists, or an empty list if there is no manifest."""
        try:
            content = self.manifest.read_bytes()
            check_format(max(msgspec.json.decode(content, type=_Format).format, 1), self.manifest)
            segments = msgspec.json.decode(content, type=_Manifest).segments
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, ValueError, RecursionError) as error:
            raise _damaged(self.manifest, error) from None
        reached = 0
        for segment in segments:
            if not reached + 1 == segment.first_seq <= segment.last_seq:
                raise _damaged(self.manifest, f"its segments do not go on from seq {reached}")
            reached = segment.last_seq
        return segments

    def has_segments(self) -> bool:
        return any(self.folder.glob("*.parquet"))

    def write_manifest(self, segments: list[Span]) -> None:
        self._write(self.manifest, msgspec.json.format(msgspec.json.encode(_Manifest(FORMAT, STREAM, segments))))

    def path_of(self, span: Span) -> Path:
        return self.folder / f"{span.first_seq:012}-{span.last_seq:012}.parquet"

    def checked_path(self, span: Span) -> Path:
        """Returns a segment's path after verifying its checksum. A file is hashed again only if it has changed."""
        path = self.path_of(span)
        try:
            version = (span, path.stat().st_ctime_ns)
            if version not in self._checked:
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != span.file_sha256:
                        raise _damaged(path, "it does not have its checksum")
                self._checked.add(version)
        except OSError as error:
            raise _damaged(path, error) from None
        return path

    def read_segment(self, span: Span) -> list[Row]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        path = self.checked_path(span)
        try:
            table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)
            rows: list[Row] = list(zip(*(table[name].to_pylist() for name in COLUMNS), strict=True))
            digest = hashlib.sha256(canonical_lines(rows)).hexdigest()
        except (pa.ArrowException, OSError, KeyError, TypeError) as error:
            raise _damaged(path, error) from None
        if digest != span.digest or not rows or (rows[0][0], rows[-1][0]) != (span.first_seq, span.last_seq):
            raise _damaged(path, "its records are not those that were sealed")
        return rows

    def write_segment(self, span: Span, rows: Sequence[Row]) -> Span:
        """Writes the rows as a segment, and returns the span with that file's checksum added."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        types = (pa.int64(), pa.string(), pa.string(), pa.float64(), pa.int64(), pa.string())
        columns = [pa.array([row[index] for row in rows], kind) for index, kind in enumerate(types)]
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.table(columns, names=COLUMNS),
            sink,
            row_group_size=_ROW_GROUP,
            use_dictionary=["device_id", "signal_class", "value"],
            column_encoding=dict.fromkeys(("seq", "device_seq"), "DELTA_BINARY_PACKED"),
        )
        content = sink.getvalue().to_pybytes()
        self._write(self.path_of(span), content)
        return msgspec.structs.replace(span, file_sha256=hashlib.sha256(content).hexdigest())

    def _write(self, path: Path, content: bytes) -> None:
        with replacing(path) as draft:
            # Writers hold the log's lock, so any draft here was left by one that was killed.
            for abandoned in self.folder.glob(".meshhub-*.draft"):
                abandoned.unlink()
            draft.write_bytes(content)
            flush(draft)
        flush(self.folder)


def _damaged(path: Path, problem: object) -> InputError:
    return InputError(DAMAGED, f"{path} is damaged: {reason_of(problem) if isinstance(problem, OSError) else problem}")
