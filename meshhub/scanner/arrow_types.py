"""The Arrow type of each type of column."""

from collections.abc import Mapping

import pyarrow as pa

from meshhub.model.tables import FLAG, NUMBER, TEXT, TIME, WHOLE, Column

INSTANT = pa.timestamp("us", "UTC")
TYPES = {TEXT: pa.string(), WHOLE: pa.int64(), NUMBER: pa.float64(), FLAG: pa.bool_(), TIME: INSTANT}


def schema_of(columns: Mapping[str, Column]) -> pa.Schema:
    return pa.schema([(name, TYPES[column.type]) for name, column in columns.items()])
