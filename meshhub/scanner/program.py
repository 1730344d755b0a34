"""Compiles a format's shape and columns into the arrays of numbers that drive the C scanner. See `c/program.h`."""

import functools
import itertools
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from meshhub.model.tables import FLAG, TEXT, Above, Column, Depth, Place
from meshhub.scanner.line_format import LineFormat
from meshhub.scanner.pairs import Pairs
from meshhub.scanner.shapes import (
    ANY,
    DIGEST,
    WORD,
    Exactly,
    Lenient,
    Maybe,
    Members,
    Nested,
    OneOrMany,
    Rows,
    Scalar,
    Shape,
)

_EXACT_TEXT, _EXACT_WHOLE, _OBJECT, _ROW, _LIST, _MEMBERS, _NESTED, _PAIRS = range(len(Scalar), len(Scalar) + 8)
_REQUIRED, _MAYBE, _LENIENT = range(3)
_ABOVE, _DEPTH, _TEXT_CONSTANT, _WHOLE_CONSTANT, _HAND_DOWN = range(len(Place), len(Place) + 5)
_LAYOUTS, _WORDS, _DICTIONARY = {TEXT: 0, FLAG: 2}, 1, 3
_MOST_FIELDS, _MOST_HANDED_DOWN, _MOST_NESTINGS = 64, 16, 8
_RANKS_OF_A_PATH = 1000  # Ranks of alternative paths lie this far apart, to leave room for the keys of a `Pick`.

_Numbers = tuple[int, ...]


class Program(NamedTuple):
    """The first arguments of the scanner's `create`."""

    nodes: bytes
    fields: bytes
    targets: bytes
    presets: bytes
    texts: bytes
    layouts: tuple[bytes, ...]


class _WaitingColumn(NamedTuple):
    """A column that waits for the value at the end of `path`. Its row is `up` levels above the current one.

    If several paths can fill one column, the value with the lowest `rank` wins.
    """

    path: tuple[str, ...]
    up: int
    column: int
    rank: int


@functools.cache
def program_of(line_format: LineFormat) -> Program:
    return _Compiler(line_format).program()


class _Compiler:
    def __init__(self, line_format: LineFormat) -> None:
        self._format = line_format
        self._nodes: list[_Numbers] = []
        self._fields: list[_Numbers] = []
        self._targets: list[_Numbers] = []
        self._presets: list[_Numbers] = []
        self._texts = bytearray()
        self._compiled: dict[tuple[int, int, tuple[_WaitingColumn, ...]], int] = {}
        self._nestings: list[str] = []
        sources = (column.field for columns in line_format.tables.values() for column in columns.values())
        self._handed_down = list(dict.fromkeys(source for source in sources if isinstance(source, Above)))

    def program(self) -> Program:
        self._node(self._format.shape, ())
        if len(self._handed_down) > _MOST_HANDED_DOWN or len(self._nestings) > _MOST_NESTINGS:
            raise ValueError("the shape has more kinds of `Above` or `Nested` than the scanner holds")
        parts = (self._nodes, self._fields, self._targets, self._presets)
        nodes, fields, targets, presets = (array("i", itertools.chain(*part)).tobytes() for part in parts)
        tables = self._format.tables.values()
        layouts = tuple(bytes(self._layout(*column) for column in table.items()) for table in tables)
        return Program(nodes, fields, targets, presets, bytes(self._texts), layouts)

    def _layout(self, name: str, column: Column) -> int:
        return _DICTIONARY if name in self._format.dictionaries else _LAYOUTS.get(column.type, _WORDS)

    def _node(self, shape: Shape, wants: tuple[_WaitingColumn, ...]) -> int:
        """Compiles a shape and returns its node's number. Nodes are reused, so a recursive shape terminates."""
        presence = _REQUIRED
        if isinstance(shape, Maybe | Lenient):
            presence, shape = _MAYBE if isinstance(shape, Maybe) else _LENIENT, shape.shape
        if (key := (id(shape), presence, wants)) not in self._compiled:
            number = self._compiled[key] = self._add_node(())
            kind, *rest = self._described(shape, wants)
            self._nodes[number] = (kind, presence, *rest)
        return self._compiled[key]

    def _described(self, shape: Shape, wants: tuple[_WaitingColumn, ...]) -> _Numbers:
        """Returns these fields of the shape's `Node` in `c/program.h`: kind, first, count, inner, which and amount."""
        if isinstance(shape, Scalar):
            return self._scalar(shape, wants)
        if isinstance(shape, Exactly):
            targets = _extend(self._targets, (want[1:] for want in wants))
            if isinstance(shape.value, str):
                return _EXACT_TEXT, *targets, 0, *self._text(shape.value)
            return _EXACT_WHOLE, *targets, 0, 0, shape.value
        if isinstance(shape, Nested):
            return _NESTED, 0, 0, self._node(shape.fields, wants), self._nesting(shape.name), shape.limit
        if isinstance(shape, Members):
            return _MEMBERS, 0, 0, self._node(shape.shape, ()), 0, 0
        if isinstance(shape, Pairs):
            return self._pairs(shape, wants)
        if isinstance(shape, Rows):
            return self._row(shape, wants)
        if isinstance(shape, list):
            return _LIST, 0, 0, self._node(shape[0], ()), 0, isinstance(shape, OneOrMany)
        assert isinstance(shape, dict), "a field is `Maybe` or `Lenient`, not both"
        return _OBJECT, *self._object_fields(shape, wants), 0, 0, 0

    def _scalar(self, kind: Scalar, wants: Iterable[_WaitingColumn]) -> _Numbers:
        return list(Scalar).index(kind), *_extend(self._targets, (want[1:] for want in wants)), 0, 0, 0

    def _object_fields(self, shape: dict[str, Shape], wants: tuple[_WaitingColumn, ...]) -> tuple[int, int]:
        if len(shape) > _MOST_FIELDS:
            raise ValueError(f"the scanner reads at most {_MOST_FIELDS} fields of one object")
        fields = [(*self._text(key), 0, -1, self._node(field, _within(wants, key))) for key, field in shape.items()]
        return _extend(self._fields, fields)

    def _row(self, shape: Rows, outer_wants: tuple[_WaitingColumn, ...]) -> _Numbers:
        wants = [want._replace(up=want.up + 1) for want in outer_wants]
        for number, (name, column) in enumerate(self._format.tables[shape.table].items()):
            if isinstance(column.field, str) and name not in shape.constants:
                for place, path in enumerate(column.field.split("|")):
                    wants.append(_WaitingColumn(tuple(path.split(".")), 0, number, 1 + place * _RANKS_OF_A_PATH))
        presets = _extend(self._presets, self._presets_of(shape))
        inner = self._add_node((_OBJECT, _REQUIRED, *self._object_fields(shape, tuple(wants)), 0, 0, 0))
        return _ROW, *presets, inner, list(self._format.tables).index(shape.table), 0

    def _presets_of(self, shape: Rows) -> Iterator[_Numbers]:
        """Yields the cells that are filled when a row begins.

        What the row hands down to nested rows comes last, so that it first copies from the rows that enclose it.
        """
        columns = self._format.tables[shape.table]
        for number, (name, (_, source)) in enumerate(columns.items()):
            if isinstance(constant := shape.constants.get(name), str):
                yield number, _TEXT_CONSTANT, *self._text(constant)
            elif constant is not None:
                yield number, _WHOLE_CONSTANT, constant, 0
            elif isinstance(source, Place):
                yield number, list(Place).index(source), 0, 0
            elif isinstance(source, Above):
                yield number, _ABOVE, self._handed_down.index(source), 0
            elif isinstance(source, Depth):
                yield number, _DEPTH, self._nesting(source.name), 0
        for which, above in enumerate(self._handed_down):
            if above.column in columns and above.table in (None, shape.table):
                yield list(columns).index(above.column), _HAND_DOWN, which, 0

    def _pairs(self, shape: Pairs, wants: tuple[_WaitingColumn, ...]) -> _Numbers:
        fields = []
        for name, pick in shape.fields.items():
            for place, pattern in enumerate(pick.keys):
                later = 0 if pick.kind is DIGEST else place
                ranked = (want._replace(rank=want.rank + later) for want in _within(wants, name))
                kind, *rest = self._scalar(pick.kind, ranked)
                start, star, end = pattern.partition("*")
                suffix = self._text(end) if star else (0, -1)
                fields.append((*self._text(start), *suffix, self._add_node((kind, _MAYBE, *rest))))
        inner = 0
        for keys in (shape.boxes, (shape.key, shape.value)):
            names = self._object_fields(dict.fromkeys(keys, ANY), ())
            inner = self._add_node((_OBJECT, _REQUIRED, *names, inner, 0, 0))
        listing = (self._listed_row(shape.listing.table), shape.listing.most_bytes) if shape.listing else (0, 0)
        return _PAIRS, *_extend(self._fields, fields), inner, *listing

    def _listed_row(self, table: str) -> int:
        """Compiles the row of a `Listing`, which is read from a single value and not from an object."""
        presets = _extend(self._presets, self._presets_of(Rows(table, {})))
        word = self._node(WORD, (_WaitingColumn((), 0, list(self._format.tables[table]).index("value"), 1),))
        return self._add_node((_ROW, _REQUIRED, *presets, word, list(self._format.tables).index(table), 0))

    def _add_node(self, node: _Numbers) -> int:
        return _extend(self._nodes, [node])[0]

    def _text(self, text: str) -> tuple[int, int]:
        if (content := text.encode()) not in self._texts:
            self._texts += content
        return self._texts.index(content), len(content)

    def _nesting(self, name: str) -> int:
        if name not in self._nestings:
            self._nestings.append(name)
        return self._nestings.index(name)


def _within(wants: tuple[_WaitingColumn, ...], key: str) -> tuple[_WaitingColumn, ...]:
    return tuple(want._replace(path=want.path[1:]) for want in wants if want.path[:1] == (key,))


def _extend(part: list[_Numbers], added: Iterable[_Numbers]) -> tuple[int, int]:
    """Appends to a part of the program, and returns the index of the first new entry and the number added."""
    first = len(part)
    part.extend(added)
    return first, len(part) - first
