"""Adds to the two lists that a history keeps beside its shards: its documents, and the files that it has taken."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from meshhub.common import limits
from meshhub.formats.database.documents import Content, rows_of
from meshhub.formats.history.layout import StoredFile
from meshhub.history.committing import Draft
from meshhub.ingest.histories import History
from meshhub.ingest.kept_documents import digest_of, key_of, title_of
from meshhub.ingest.reading import Reading
from meshhub.model.declared import EvalRun

_DOCUMENTS = pa.schema([(name, pa.string()) for name in ("key", "digest", "kind", "content")])


class NewDocuments(NamedTuple):
    rows: pa.Table
    known_files: int  # How many files held a document that the history already had.
    warnings: list[str]


def new_documents(reading: Reading, history: History) -> NewDocuments:
    """Picks the snapshots, eval runs and interfaces that the history lacks.

    If one differs from a stored document of the same name and version, it replaces that one when it comes from a file.
    When it comes from an export or another history, the stored one stays. Both cases get a warning.
    """
    stored = {
        key: digest for rows in history.rows_of(history.manifest.documents, ("key", "digest")) for key, digest in rows
    }
    of_files = [digest_of(each.content) for each in reading.documents.values()]
    known_files = sum(map(set(stored.values()).__contains__, of_files))
    new: list[Content] = []
    warnings = []
    documents: list[Content] = [*reading.snapshots, *reading.eval_runs, *reading.interfaces]
    for document in documents:
        key, digest = key_of(document), digest_of(document)
        if stored.get(key, digest) != digest and not isinstance(document, EvalRun):
            if digest not in of_files:
                warnings.append(
                    f"{history.name}: keeps its own {title_of(document)}, and not the different one that was exported"
                )
                continue
            warnings.append(
                f"{history.name}: its {title_of(document)} is replaced by a different one in {document.file}"
            )
        if stored.get(key) != digest:
            stored[key] = digest
            new.append(document)
    rows = [
        {"key": key_of(each), "digest": digest_of(each), "kind": kind, "content": content}
        for each, (_, kind, content) in zip(new, rows_of(new), strict=True)
    ]
    return NewDocuments(pa.Table.from_pylist(rows, _DOCUMENTS), known_files, warnings)


def appended(
    files: Sequence[StoredFile], rows: pa.Table, kind: str, history: History, draft: Draft, scratch: Path
) -> list[StoredFile]:
    """Appends `rows` to a list that is stored in `files`, and returns the files that now hold the list.

    If the last file is small, it is rewritten with the new rows, so that nightly runs do not leave a file each.
    """
    if not len(rows):
        return list(files)
    joined = files[-1:] if files and files[-1].bytes < limits.MIB else []
    earlier = [pq.ParquetFile(each).read() for each in history.paths_of(joined)]
    pq.write_table(pa.concat_tables([*earlier, rows]), local := f"{scratch}/{kind}.parquet", compression="zstd")
    return [*files[: len(files) - len(joined)], draft.add(local, kind)]
