"""Netlist text, read just far enough to find a value and change it where it stands."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

_WORD = re.compile(r"\{[^{}]*\}|'[^']*'|=|[^\s=]+")
_COMMENT = re.compile(r";|(?<!\S)(\$|//)")
_POSITIONAL = {"r": "resistance", "c": "capacitance", "l": "inductance", "v": "dc", "i": "dc"}


class Word(NamedTuple):
    text: str  # in lower case
    start: int
    end: int


@dataclass(frozen=True)
class Card:
    """One statement, with its continuation lines joined."""

    words: list[Word]
    line: int
    subckt: str | None  # the definition that it stands in

    @property
    def name(self) -> str:
        return self.words[0].text

    def field(self, name: str) -> Word | None:
        """The value of a device's field, under NGSpice's name for it."""
        words = self.words
        for key, equals, value in zip(words, words[1:], words[2:], strict=False):
            if key.text == name and equals.text == "=":
                return value
        if _POSITIONAL.get(self.name[0]) == name:
            return next((word for word in words[3:] if word.text not in ("dc", name[0], "=")), None)
        return None


def read_cards(text: str) -> list[Card]:
    cards: list[Card] = []
    scopes: list[str | None] = [None]
    for line, words in _statements(text):
        if words[0].text == ".ends" and len(scopes) > 1:
            scopes.pop()
        cards.append(Card(words, line, scopes[-1]))
        if words[0].text == ".subckt" and len(words) > 1:
            scopes.append(words[1].text)
    return cards


def replace(text: str, changes: Mapping[Word, str]) -> str:
    """`text` with some words replaced, and all else as it was."""
    pieces, position = [], 0
    for word in sorted(changes, key=lambda word: word.start):
        pieces += [text[position : word.start], changes[word]]
        position = word.end
    return "".join([*pieces, text[position:]])


def _statements(text: str) -> Iterator[tuple[int, list[Word]]]:
    first, statement = 0, list[Word]()
    for number, line in enumerate(re.finditer(r"^[ \t]*([+*]?)(.*)", text, re.M), 1):
        comment = _COMMENT.search(text, *line.span(2))
        found = _WORD.finditer(text, line.start(2), comment.start() if comment else line.end())
        words = [Word(word[0].lower(), *word.span()) for word in found]
        if line[1] == "+":
            statement += words
        elif words and not line[1]:
            if statement:
                yield first, statement
            first, statement = number, words
    if statement:
        yield first, statement
