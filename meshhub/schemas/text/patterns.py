"""Parses an ECMAScript pattern. Back references, looking behind, word boundaries and Unicode classes are `Unsupported`.

A tree is ("set", ranges), ("sequence", trees), ("either", trees), ("repeat", tree, least, most),
("ahead", tree, is_wanted), ("start",) or ("end",).
"""

import re
from collections.abc import Iterable
from typing import Any

Tree = tuple[Any, ...]
Ranges = tuple[tuple[int, int], ...]  # of code points, in order, with both ends included

LAST_CODE_POINT = 0x10FFFF
_DEEPEST_GROUP = 40
_REPEAT = re.compile(r"(?:([*+?])|\{([0-9]{1,9})(,([0-9]{0,9}))?\})\??")
_GROUP = re.compile(r"\((\?:|\?=|\?!|\?<[A-Za-z_$][\w$]*>|(?!\?))")
_BY_CODE = re.compile(r"x([0-9a-fA-F]{2})|u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|0(?![0-9])")
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_CLASSES: dict[str, Ranges] = {
    "d": ((48, 57),),
    "w": ((48, 57), (65, 90), (95, 95), (97, 122)),
    "s": (
        (9, 13), (32, 32), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A), (0x2028, 0x2029),
        (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000), (0xFEFF, 0xFEFF),
    ),
}  # fmt: skip
_LINE_ENDS = ((10, 10), (13, 13), (0x2028, 0x2029))


class Unsupported(Exception):
    pass


def parse(pattern: str) -> Tree:
    parser = _Parser(pattern)
    tree = parser.alternatives(0)
    if parser.at < len(pattern):
        raise Unsupported
    return tree


def _all_but(ranges: Iterable[tuple[int, int]]) -> Ranges:
    gaps, start = [], 0
    for low, high in (*sorted(ranges), (LAST_CODE_POINT + 1, 0)):
        gaps += [(start, low - 1)] if low > start else []
        start = max(start, high + 1)
    return tuple(gaps)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def alternatives(self, depth: int) -> Tree:
        sequences: list[list[Tree]] = [[]]
        while self.at < len(self.text) and self.text[self.at] != ")":
            if self._takes("|"):
                sequences.append([])
            else:
                sequences[-1].append(self._repeated(self._atom(depth)))
        return "either", [("sequence", each) for each in sequences]

    def _takes(self, text: str) -> bool:
        is_next = self.text.startswith(text, self.at)
        self.at += len(text) * is_next
        return is_next

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _next(self) -> str:
        if self.at == len(self.text):
            raise Unsupported
        self.at += 1
        return self.text[self.at - 1]

    def _repeated(self, atom: Tree) -> Tree:
        if not (found := self._match(_REPEAT)):
            return atom
        if found[1]:
            least, most = int(found[1] == "+"), 1 if found[1] == "?" else None
        else:
            least = int(found[2])
            most = int(found[4]) if found[4] else None if found[3] else least
        if atom[0] in ("start", "end", "ahead") or (most is not None and most < least):
            raise Unsupported
        return "repeat", atom, least, most

    def _atom(self, depth: int) -> Tree:
        if group := self._match(_GROUP):
            if depth == _DEEPEST_GROUP:
                raise Unsupported
            inner = self.alternatives(depth + 1)
            self._next()
            return ("ahead", inner, group[1] == "?=") if group[1] in ("?=", "?!") else inner
        character = self._next()
        if character in "(*+?{":
            raise Unsupported
        if character in "^$":
            return ("start",) if character == "^" else ("end",)
        if character == "[":
            return "set", self._class()
        return "set", _all_but(_LINE_ENDS) if character == "." else self._characters(character)

    def _class(self) -> Ranges:
        is_negated = self._takes("^")
        ranges: list[tuple[int, int]] = []
        while not self._takes("]"):
            first = self._characters(self._next())
            if self.text.startswith("-]", self.at) or not self._takes("-"):
                ranges += first
                continue
            last = self._characters(self._next())
            if not all(len(each) == 1 and each[0][0] == each[0][1] for each in (first, last)):
                ranges += (*first, (45, 45), *last)  # beside a class such as \w, a hyphen is itself
            elif first > last:
                raise Unsupported
            else:
                ranges.append((first[0][0], last[0][0]))
        return _all_but(ranges) if is_negated else _all_but(_all_but(ranges))

    def _characters(self, character: str) -> Ranges:
        """What one character stands for, or the escape that it begins."""
        code = ord(character)
        if character == "\\" and (found := self._match(_BY_CODE)):
            code = int(found[1] or found[2] or "0", 16)
        elif character == "\\":
            letter = self._next()
            if letter in "dwsDWS":
                return _CLASSES[letter] if letter.islower() else _all_but(_CLASSES[letter.lower()])
            if letter.isalnum() and letter not in _CONTROLS:
                raise Unsupported
            code = _CONTROLS.get(letter, ord(letter))
        return ((code, code),)
