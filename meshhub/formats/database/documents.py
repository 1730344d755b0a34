"""Converts snapshots, eval runs and interfaces to and from the JSON in the rows of `history_documents`."""

import json
from collections.abc import Iterable, Iterator

import msgspec

from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.interfaces import Interface

Content = Snapshot | EvalRun | Interface

_TYPES: dict[str, type[Content]] = {"snapshot": Snapshot, "eval_run": EvalRun, "interface": Interface}


def rows_of(documents: Iterable[Content]) -> Iterator[tuple[int, str, str]]:
    kinds = {kind: name for name, kind in _TYPES.items()}
    for position, document in enumerate(documents, 1):
        # Schemas were parsed by `json`, so writing them with `json` too keeps every number exactly as it was.
        yield position, kinds[type(document)], json.dumps(msgspec.to_builtins(document), separators=(",", ":"))


def document_of(kind: str, content: str) -> Content:
    """Decodes one stored document. Raises `ValueError` for a row that meshhub did not write."""
    try:
        return msgspec.convert(json.loads(content), _TYPES[kind])
    except (KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise ValueError(f"a stored {kind} does not read ({error})") from None
