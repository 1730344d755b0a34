"""The log in a root folder. Every write goes to `local/`, and is later sealed into the backup, `substrate/`.

Sealing is a separate transaction, so a failure to seal never undoes an append. Sealed records are never replaced by
different ones.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from meshhub.common import limits
from meshhub.common.errors import InputError, MeshhubError
from meshhub.common.value import Value
from meshhub.signals.events import Row
from meshhub.signals.store import database
from meshhub.signals.store.log import Log, Span
from meshhub.signals.store.substrate import DAMAGED, Substrate

SEAL_RECORDS = 1024
SEAL_BYTES = 8 * limits.MIB
_SEGMENT_BYTES = 32 * limits.MIB  # Measured in canonical lines. A whole segment must fit in memory.
_TAIL_SIZE = """
    SELECT coalesce(max(last_seq) - min(first_seq) + 1, 0), total(size) FROM spans INDEXED BY tail
    WHERE file_sha256 IS NULL
"""


class Checkpoint(Value, frozen=True):
    """What a checkpoint did. `sealed` counts the newly sealed records, and `repaired` the rewritten segments."""

    sealed: int
    up_to_seq: int
    segments: int
    repaired: int


class DurableLog(Log):
    store = "ehdb"

    def __init__(self, file: Path, substrate: Substrate, warn: Callable[[str], None]) -> None:
        super().__init__(database.connect(file), file)
        self.substrate = substrate
        self._warn = warn

    def segment(self, span: Span) -> Path:
        with _repairable():
            return self.substrate.checked_path(span)

    def audit(self) -> None:
        super().audit()
        with _repairable():
            named = self.substrate.sealed()
        sealed = self._sealed()
        # The manifest may be ahead of this transaction's view, but never behind it.
        if len(named) < len(sealed):
            with _repairable():
                raise InputError(DAMAGED, f"{self.substrate.manifest} lacks {sealed[len(named)]}")
        for ours, theirs in zip(sealed, named, strict=False):
            if ours.digest != theirs.digest:
                raise self._diverged(theirs)
            self.segment(theirs)

    def check_not_behind(self) -> None:
        """Refuses a `local/` that is older than the backup, since it would reuse a `seq` that is already sealed."""
        named = self._named()
        with self.transaction():
            if named and named[-1].last_seq > self.head:
                raise self._diverged(named[-1])

    def checkpoint(self) -> Checkpoint:
        """Seals the tail, and writes again whatever the substrate has lost."""
        done = self._seal(should_repair=True)
        super().checkpoint()
        return done

    def _opened_again(self) -> Log:
        return DurableLog(Path(self.place), self.substrate, self._warn)

    def _after_append(self) -> None:
        try:
            with self.transaction():
                records, size = self.database.execute(_TAIL_SIZE).fetchone()
            if records >= SEAL_RECORDS or size >= SEAL_BYTES:
                self._seal(should_repair=False)
        except (MeshhubError, OSError) as error:
            self._warn(f"the records are in the log, but not sealed yet: {error}")

    def _seal(self, *, should_repair: bool) -> Checkpoint:
        with self.transaction(is_writing=True):
            named = self._named()
            segments = self._agreed(named)
            before = segments[-1].last_seq if segments else 0
            broken = [index for index, span in enumerate(segments) if should_repair and not self._is_intact(span)]
            for index in broken:
                segments[index] = self._write_segment([segments[index]])
            segments += map(self._write_segment, _grouped(self.spans(after=before)))
            if segments != named:
                self.substrate.write_manifest(segments)
            return Checkpoint(self.head - before, self.head, len(segments), len(broken))

    def _agreed(self, named: list[Span]) -> list[Span]:
        """Checks the manifest's spans, `named`, against the local log, and returns all that are sealed.

        A killed process may have put a span in the manifest without marking it as sealed locally. It is marked now.
        """
        sealed = self._sealed()
        for ours, theirs in zip(sealed, named, strict=False):
            if ours.digest != theirs.digest:
                raise self._diverged(theirs)
        for theirs in named[len(sealed) :]:
            spans = self.spans(theirs.first_seq - 1, theirs.last_seq)
            if not spans or self._joined(spans)[0].digest != theirs.digest:
                raise self._diverged(theirs)
            self.save_span(theirs)
            sealed.append(theirs)
        return sealed

    def _write_segment(self, spans: list[Span]) -> Span:
        segment = self.substrate.write_segment(*self._joined(spans))
        self.save_span(segment)
        return segment

    def _joined(self, spans: list[Span]) -> tuple[Span, list[Row]]:
        digest, rows = hashlib.sha256(), []
        for span in spans:
            span_rows, lines = self.read(span)
            rows += span_rows
            digest.update(lines)
        return Span(spans[0].first_seq, spans[-1].last_seq, sum(span.size for span in spans), digest.hexdigest()), rows

    def _sealed(self) -> list[Span]:
        return [span for span in self.spans() if span.file_sha256]

    def _named(self) -> list[Span]:
        """The spans in the manifest. A damaged manifest counts as empty, and the next seal writes it again."""
        try:
            return self.substrate.sealed()
        except InputError as error:
            if error.code != DAMAGED:
                raise
            return []

    def _is_intact(self, span: Span) -> bool:
        with contextlib.suppress(InputError):
            return bool(self.substrate.checked_path(span))
        return False

    def _diverged(self, sealed: Span) -> InputError:
        problem = f"{self.place} does not hold what {self.substrate.folder} has sealed as {sealed}"
        return InputError("signals.diverged", f"{problem}: move local/ aside and run `meshhub signals restore`")


def _grouped(spans: list[Span]) -> Iterator[list[Span]]:
    group, size = [], 0
    for span in spans:
        group.append(span)
        size += span.size
        if size >= _SEGMENT_BYTES or span is spans[-1]:
            yield group
            group, size = [], 0


@contextlib.contextmanager
def _repairable() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.code != DAMAGED:
            raise
        raise InputError(
            DAMAGED, f"{error.message}; `meshhub signals checkpoint` writes it again from local/"
        ) from None
