"""Finds every fault in the inputs in one pass. Other commands stop at the first fault."""

from collections.abc import Iterable, Iterator, Sequence

from meshhub.common.errors import InputError
from meshhub.common.settings import Settings
from meshhub.common.value import Value
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.database.exports import Export, read_through
from meshhub.formats.database.layout import EXPORT_KIND
from meshhub.formats.history.layout import HISTORY_KIND
from meshhub.formats.registry import BY_KIND
from meshhub.ingest.batch_pool import Progress
from meshhub.ingest.loader import Loader
from meshhub.model.inputs import InputFile


class Fault(Value, frozen=True):
    code: str
    message: str


class Validation(Value, frozen=True):
    """`files` are those of a recognised kind. `records` counts their valid lines, including duplicates."""

    is_valid: bool
    records: int
    files: list[InputFile]
    faults: list[Fault]
    spans: int | None = None  # where there are files of traces


def validate(paths: Sequence[str], settings: Settings, progress: Progress | None) -> tuple[Validation, list[str]]:
    """Returns the result and the warnings."""
    loader = Loader(paths, settings)
    try:
        reading = loader.survey("list", progress)
        told = {each.message for each in reading.faults}
        of_histories = [
            fault for each in reading.histories.values() for fault in each.faults() if fault.message not in told
        ]
    finally:
        loader.pool.close()
    errors = [
        *reading.faults,
        *of_histories,
        *_damage(reading.exports.values()),
    ]
    faults = [Fault(error.code, error.message) for error in errors]
    records = sum(file.count for file in reading.files if file.kind in (RECORD_KIND, EXPORT_KIND, HISTORY_KIND))
    spans = [file.count for file in reading.files if file.kind in BY_KIND]
    return Validation(not faults, records, reading.files, faults, sum(spans) if spans else None), reading.warnings


def _damage(exports: Iterable[Export]) -> Iterator[InputError]:
    for export in exports:
        try:
            read_through(export)
        except InputError as error:
            yield error
