"""A JSON Schema as a graph of nodes. Each subschema is read once, however many `$ref`s lead to it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from meshhub.schemas.keywords import (
    KINDS,
    ONE_SCHEMA,
    REFERENCES,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    identity,
    kind_of,
    read_keywords,
)
from meshhub.schemas.pointers import Pointers


class Schema:
    """One JSON Schema document. A `$ref` is followed only within its own document."""

    def __init__(self, root: Any, *, is_sender: bool) -> None:
        self.is_sender = is_sender
        self.root, self.pointers = root, Pointers(root)
        self._nodes: dict[int, Node] = {}  # Keyed by `id(written)`, which the node keeps alive.
        self._loops: dict[int, bool] = {}
        self._joined: dict[tuple[Node, ...], Node] = {}
        self.top = self.node(root)

    def node(self, written: Any) -> "Node":
        if id(written) not in self._nodes:
            self._nodes[id(written)] = Node(self, written)
        return self._nodes[id(written)]

    def together(self, nodes: Sequence["Node"]) -> "Node":
        """Returns one node that requires everything that `nodes` require, like their `allOf`."""
        key = tuple(dict.fromkeys(each for each in nodes if not each.is_anything))
        if key not in self._joined:
            self._joined[key] = (
                key[0] if len(key) == 1 else self.node({"allOf": [n.written for n in key]} if key else True)
            )
        return self._joined[key]

    def only_loops(self, written: Any) -> bool:
        """Whether the `$ref` in `written` leads only to further `$ref`s in a cycle, and so to no schema."""
        chain: dict[int, None] = {}
        while id(written) not in self._loops and isinstance(written, dict) and isinstance(written.get("$ref"), str):
            chain[id(written)], self._loops[id(written)] = None, True
            written = self.pointers.target(written["$ref"])
        is_loop = self._loops.get(id(written), False)
        self._loops |= dict.fromkeys(chain, is_loop)
        return is_loop

    @cached_property
    def embedded(self) -> set[int]:
        """The ids of the objects under an inner `$id`. Their `$ref`s have another base, and are not followed."""
        found, pending = set(), [(self.root, False)]
        while pending:
            value, is_inside = pending.pop()
            if isinstance(value, dict):
                name = value.get("$id")
                is_inside |= value is not self.root and isinstance(name, str) and not name.startswith("#")
                found.update([id(value)] if is_inside else [])
                value = list(value.values())
            pending += [(each, is_inside) for each in value] if isinstance(value, list) else []
        return found


class Node:
    """One subschema. `keywords` holds the keywords that are understood, and `others` those that are not."""

    def __init__(self, schema: Schema, written: Any) -> None:
        self.schema, self.written = schema, written
        self.keywords, self.others = read_keywords(written if isinstance(written, dict) else {})
        if written is False:
            self.keywords["enum"] = []
        if "$ref" in self.keywords:
            ref = self.keywords.pop("$ref")
            target = None if id(written) in schema.embedded else schema.pointers.target(ref)
            if target is None or schema.only_loops(written):
                self.others["$ref"] = ref
            else:
                self.keywords["$ref"] = target
        self.is_anything = not (self.keywords or self.others)
        self._parts: dict[tuple[str, ...], Node] = {}

    def one(self, keyword: str) -> "Node":
        """The subschema under `keyword`. If the keyword is absent, it is a schema that allows anything."""
        return self.schema.node(self.keywords.get(keyword, True))

    def listed(self, keyword: str) -> list["Node"]:
        return [self.schema.node(each) for each in self.keywords.get(keyword, ())]

    def named(self, keyword: str) -> dict[str, "Node"]:
        return {name: self.schema.node(each) for name, each in self.keywords.get(keyword, {}).items()}

    def only(self, *names: str) -> "Node":
        """A copy of this node that keeps only the keywords in `names`."""
        if names not in self._parts:
            keywords, others = (
                {name: own[name] for name in names if name in own} for own in (self.keywords, self.others)
            )
            self._parts[names] = self._part(keywords, others)
        return self._parts[names]

    def _part(self, keywords: dict[str, Any], others: dict[str, Any]) -> "Node":
        part = Node(self.schema, {})
        part.keywords, part.others, part.written = keywords, others, self.written
        part.is_anything = not (keywords or others)
        return part

    @cached_property
    def rules(self) -> list["Node"]:
        """The node's unions, negations and conditions, each as a separate node. These are called its rules.

        Rules are what splits the search into cases, so it pays to find those that both schemas have. A node that is a
        single rule and nothing else returns itself.
        """
        own = self.keywords
        found = [{name: {field: needs}} for name in _DEPENDENT for field, needs in own.get(name, {}).items()]
        found += [{name: own[name] for name in group if name in own} for group in _RULES if group[0] in own]
        if len(found) == 1 and found[0].keys() == own.keys() and not self.others:
            return [self]
        return [self._part(keywords, {}) for keywords in found]

    @cached_property
    def is_one_rule(self) -> bool:
        return self.rules == [self]

    def children(self) -> Iterator[tuple[Any, "Node"]]:
        """Yields each direct subschema with its key: a keyword, or a keyword and an index or a name."""
        for name in self.keywords:
            if name in ONE_SCHEMA or name == "$ref":
                yield name, self.one(name)
            elif name in SCHEMA_LISTS:
                yield from (((name, index), each) for index, each in enumerate(self.listed(name)))
            elif name in SCHEMA_MAPS:
                yield from (((name, key), each) for key, each in self.named(name).items())

    @cached_property
    def properties(self) -> dict[str, "Node"]:
        return self.named("properties")

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(self.keywords.get("required", ()))

    @cached_property
    def conjuncts(self) -> list["Node"]:
        """This node, and every node that the same value must also meet through `$ref` and `allOf`."""
        found, pending = {self: None}, [self]
        while pending:
            node = pending.pop()
            for each in ([node.one("$ref")] if "$ref" in node.keywords else []) + node.listed("allOf"):
                if each not in found:
                    found[each] = None
                    pending.append(each)
        return list(found)

    @cached_property
    def alternatives(self) -> list["Node"]:
        """The distinct branches of the node's `anyOf`, with bare `$ref`s followed and nested `anyOf`s flattened."""
        found, seen, pending = [], set(), self.listed("anyOf")[::-1]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                if node.others or list(node.keywords) not in (["$ref"], ["anyOf"]):
                    found.append(node)
                else:
                    pending += node.listed("anyOf")[::-1] or [node.one("$ref")]
        return found

    @cached_property
    def in_place(self) -> list["Node"]:
        """This node, and every node that may apply to the same value through `$ref`, `allOf`, a union or an `if`."""
        found, seen = [self], {self}
        for node in found:
            for way, child in node.children():
                if (way if isinstance(way, str) else way[0]) in IN_PLACE and child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    @property
    def field_names(self) -> list[str] | None:
        """The fields that the node describes in any branch, or `None` if an unresolved `$ref` may add more."""
        if any(REFERENCES & each.others.keys() for each in self.in_place):
            return None
        fields = (field for each in self.in_place for field in each.properties.items())
        return list(dict.fromkeys(name for name, node in fields if node.written is not False))

    @cached_property
    def values(self) -> dict[Any, Any] | None:
        """The values that `const` and `enum` allow, keyed by `identity`, or `None` if the node has neither."""
        lists = [[value] if name == "const" else value for name, value in self.keywords.items() if name in LISTING]
        found = [{identity(value): value for value in each} for each in lists]
        return {key: value for key, value in found[0].items() if key in found[-1]} if found else None

    def may_be(self, kind: str) -> bool:
        """Whether the node's own `type`, `const` and `enum` allow some value of `kind`."""
        types = self.keywords.get("type", (kind,))
        is_typed = kind in types or (kind == "number" and "integer" in types)
        return is_typed and (self.values is None or kind in self._kinds_of_values)

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of value that `type`, `const` and `enum` allow, in this node and in all its conjuncts."""
        return [kind for kind in KINDS if all(each.may_be(kind) for each in self.conjuncts)]

    @cached_property
    def _kinds_of_values(self) -> set[str]:
        return set(map(kind_of, (self.values or {}).values()))

    @cached_property
    def tags(self) -> dict[str, frozenset[Any]]:
        """The allowed values of each required field that has a `const` or an `enum`.

        Such fields, called tags, tell the branches of a discriminated union apart without a search.
        """
        required = {name for each in self.conjuncts for name in each.keywords.get("required", ())}
        fields = [field for each in self.conjuncts for field in each.properties.items() if field[0] in required]
        return {
            name: frozenset(each.values) for name, node in fields for each in node.conjuncts if each.values is not None
        }


LISTING = ("const", "enum")
_DEPENDENT = ("dependentRequired", "dependentSchemas")
_RULES = (("anyOf",), ("oneOf",), ("not",), ("if", "then", "else"))
IN_PLACE = {"$ref", "allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"}


def tags_differ(one: dict[str, frozenset[Any]], other: dict[str, frozenset[Any]]) -> bool:
    return any(name in other and values.isdisjoint(other[name]) for name, values in one.items())
