"""The Arrow type of each type of column."""

from collections.abc import Collection, Mapping

import pyarrow as pa

from meshhub.model.tables import FLAG, NUMBER, TEXT, TIME, WHOLE, Column

INSTANT = pa.timestamp("us", "UTC")
TYPES = {TEXT: pa.string(), WHOLE: pa.int64(), NUMBER: pa.float64(), FLAG: pa.bool_(), TIME: INSTANT}
DICTIONARY = pa.dictionary(pa.int32(), pa.string())


def schema_of(columns: Mapping[str, Column], dictionaries: Collection[str] = ()) -> pa.Schema:
    return pa.schema(
        [(name, DICTIONARY if name in dictionaries else TYPES[each.type]) for name, each in columns.items()]
    )
