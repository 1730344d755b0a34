"""Packs a block's short attributes into one text for each span that needs them.

Constants are made from buffers here, since Arrow imports pandas, where there is one, to convert a Python value.
"""

import pyarrow as pa
import pyarrow.compute as pc

from meshhub.formats.otlp.attribute_keys import KeySorter, KeyTraits

# A value with a separator in it is not kept. Nor is a URL, whatever its key, since it may hold a query or a password.
_BEFORE_VALUE, _BETWEEN_PAIRS = "\x1f", "\x1e"
_NOT_KEPT = ("://", _BEFORE_VALUE, _BETWEEN_PAIRS)
_ABOVE_ZERO = r"^[0-9.]*[1-9][0-9.]*$"


def packed_columns(
    spans: pa.Table, span_pairs: pa.Table, resource_pairs: pa.Table, sorter: KeySorter
) -> dict[str, pa.Array]:
    """The columns of `flat.spans` that are made of attributes, for the rows of `block/spans.sql`.

    Only agents and the spans that start an execution need theirs. Which those are is not known until all files are
    together, so a span goes without only if it was sent along with its parent.
    """
    has_parent_here = pc.is_in(spans["parent_hash"], value_set=spans["own_hash"].combine_chunks())
    may_start = pc.or_(spans["may_start_under_parent"], pc.invert(has_parent_here))
    described = spans["node"].filter(pc.or_(may_start, spans["is_agent"])).combine_chunks()
    traits = _traits_of(span_pairs, sorter)
    kept = span_pairs.filter(pc.and_(traits["is_kept"], pc.is_in(span_pairs["node"], value_set=described)))
    unread = span_pairs.filter(traits["is_unread"])
    unread = unread.filter(pc.match_substring_regex(unread["value"], _ABOVE_ZERO))
    of_resources = _pairs_by_node(
        resource_pairs.filter(_traits_of(resource_pairs, sorter)["is_kept"]), spans["resource_node"]
    )
    nothing = pa.nulls(len(spans), pa.string())
    unread_keys = _joined_by_node(unread["node"], unread["key"].cast(pa.string()), ", ", spans["node"])
    return {
        "attributes": _pairs_by_node(kept, spans["node"]),
        "asked_attributes": _pairs_by_node(span_pairs.filter(traits["is_asked_for"]), spans["node"]),
        "resource_attributes": pc.if_else(may_start, of_resources, nothing),
        "unread_keys": pc.if_else(spans["has_usage"], nothing, pc.coalesce(unread_keys, spans["unread_keys"])),
    }


def _traits_of(pairs: pa.Table, sorter: KeySorter) -> dict[str, pa.Array]:
    """For each field of `KeyTraits`, an array with its value for every pair. Python judges each distinct key once."""
    keys = pc.dictionary_encode(pairs["key"]).combine_chunks()
    by_key = [sorter.traits_of(key) for key in keys.dictionary.to_pylist()]
    return {
        name: _flags(bytes(each[place] for each in by_key)).take(keys.indices)
        for place, name in enumerate(KeyTraits._fields)
    }


def _pairs_by_node(pairs: pa.Table, wanted: pa.ChunkedArray) -> pa.Array:
    if _may_have_values_to_drop(pairs["value"]):
        pairs = pairs.filter(pc.invert(pc.match_substring_regex(pairs["value"], "|".join(_NOT_KEPT))))
    members = pc.binary_join_element_wise(pairs["key"].cast(pa.string()), pairs["value"], _text(_BEFORE_VALUE))
    return _joined_by_node(pairs["node"], members, _BETWEEN_PAIRS, wanted)


def _may_have_values_to_drop(values: pa.ChunkedArray) -> bool:
    """One search through the bytes of all values is far quicker than a search in each of millions."""
    buffers = (chunk.buffers()[-1] for chunk in values.cast(pa.string()).chunks)
    texts = (buffer.to_pybytes() for buffer in buffers if buffer is not None)
    return any(each.encode() in text for text in texts for each in _NOT_KEPT)


def _joined_by_node(nodes: pa.ChunkedArray, texts: pa.ChunkedArray, between: str, wanted: pa.ChunkedArray) -> pa.Array:
    """Joins the texts of each wanted node, or gives null. The texts of one node must be next to each other."""
    if not len(nodes):
        return pa.nulls(len(wanted), pa.string())
    runs = pc.run_end_encode(nodes.combine_chunks())
    zero = pa.Array.from_buffers(pa.int32(), 1, [None, pa.py_buffer(bytes(4))])
    lists = pa.ListArray.from_arrays(pa.concat_arrays([zero, runs.run_ends]), texts.combine_chunks())
    return pc.binary_join(lists, _text(between)).take(pc.index_in(wanted, value_set=runs.values))


def _flags(one_byte_each: bytes) -> pa.Array:
    return pa.Array.from_buffers(pa.uint8(), len(one_byte_each), [None, pa.py_buffer(one_byte_each)]).cast(pa.bool_())


def _text(text: str) -> pa.Scalar:
    content = pa.py_buffer(text.encode())
    return pa.Array.from_buffers(pa.binary(len(content)), 1, [None, content]).cast(pa.string())[0]
