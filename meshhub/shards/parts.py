"""The parts of a reading, as shards know them: under numbers that a new file does not change."""

import hashlib
import os
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from meshhub.engine.parts import PartTables
from meshhub.formats.registry import BY_KIND
from meshhub.ingest.batch_pool import BatchPool
from meshhub.ingest.reading import Reading

_NUMBERS = 2**31  # a node's id is its part's number times 2**32, plus its own, in a signed 64 bits
_BYTES_A_ROW = 170  # the memory that resolving takes, for a row of any table of records


class NumberedPart(NamedTuple):
    """Parts with equal `identity` have equal rows. That of one which `is_lasting` also holds in a later run."""

    number: int
    identity: bytes
    is_lasting: bool
    tables: PartTables
    weight: int  # the bytes of memory that resolving its rows takes
    lines: int  # the records or spans among its rows


def weight_of(reading: Reading) -> int:
    return sum(_weight(batch.parts[number].rows) for batch, number in reading.parts)


def _weight(rows: Mapping[str, int]) -> int:
    sizes = {each.table: each.bytes_a_row for each in BY_KIND.values()}
    return sum(sizes.get(table, _BYTES_A_ROW) * count for table, count in rows.items())


def numbered_parts(reading: Reading, pool: BatchPool) -> list[NumberedPart]:
    """In the order of `reading.parts`. A part's number is a hash of its identity, or the next that is free."""
    numbered: dict[int, NumberedPart] = {}
    for batch, position in reading.parts:
        part, is_lasting = batch.parts[position], pool.may_use_again(batch)
        traits = [position, part.stamps, part.findings, part.checksums] if is_lasting else os.urandom(16)
        identity = hashlib.blake2b(msgspec.msgpack.encode(traits), digest_size=16).digest()
        number = int.from_bytes(identity) % _NUMBERS
        while number in numbered:
            number = (number + 1) % _NUMBERS
        lines = sum(found.records for found in part.findings)
        numbered[number] = NumberedPart(
            number, identity, is_lasting, batch.tables_of(position), _weight(part.rows), lines
        )
    return list(numbered.values())
