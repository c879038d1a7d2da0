"""A user's netlist files, with their includes followed.

NGSpice never opens these files. It gets the cards that were read and vetted here.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from circuit_gym.errors import InputError
from circuit_gym.spice.netlist import Card, File, Word, read_cards

MAX_BYTES = 256 << 20  # of all files together
MAX_DEPTH = 32
MAX_INCLUDES = 20_000


@dataclass
class Library:
    """Every file read for one circuit. Each is read once, however many benches use it."""

    files: dict[Path, File] = field(default_factory=dict)
    links: dict[Word, File] = field(default_factory=dict)  # the path in each .include or .lib
    _cards: dict[File, list[Card]] = field(default_factory=dict)
    _bytes: int = 0

    def open(self, name: str, folder: Path, place: str) -> File:
        """The file `name`, relative to `folder`. `place` is where the user named it."""
        expanded = os.path.expandvars(name).replace("\\", "/")
        path = Path(os.path.abspath(folder / os.path.expanduser(expanded)))  # noqa: PTH100, PTH111
        if path not in self.files:
            if not path.is_file():
                unset = re.search(r"\$\{?(\w+)", expanded)
                cause = f"${unset[1]} is not set" if unset else f"there is no file {path}"
                raise InputError(f"{place}: cannot read {name}: {cause}")
            self._bytes += path.stat().st_size
            if self._bytes > MAX_BYTES:
                raise InputError(f"{place}: with {name}, the netlist is over {MAX_BYTES >> 20} MB")
            text = path.read_bytes().decode("utf-8-sig", "surrogateescape")
            if "\0" in text:
                raise InputError(
                    f"{path}: this is not UTF-8 text (is it UTF-16?). Save it as UTF-8"
                )
            if re.search(r"\r(?![\r\n])", text):
                raise InputError(f"{path}: lines end in a bare CR. Save it with LF or CRLF")
            self.files[path] = File(path, text)
        return self.files[path]

    def cards(self, file: File) -> list[Card]:
        if file not in self._cards:
            self._cards[file] = list(read_cards(file))
        return self._cards[file]


class Source:
    """The cards of one deck, in order. `commands` are those of its .control blocks."""

    def __init__(self, library: Library, sections: Mapping[str, str | None]) -> None:
        """`sections` maps .lib sections to others, which are read in their place."""
        self.library, self._sections = library, sections
        self.swapped = False
        self.cards: list[Card] = []
        self.commands: list[Card] = []
        self._included: set[tuple[File, str | None]] = set()
        self._count = 0
        self._nesting = 0

    def add(self, file: File, section: str | None = None, place: str = "") -> None:
        """Read a file that the circuit file names. Its first line may be a title."""
        start = len(self.cards)
        self._include(file, section, place, ())
        first = self.cards[start : start + 1]
        if first and first[0].file is file and first[0].line == 1 and self._is_title(first[0]):
            del self.cards[start]

    def _is_title(self, card: Card) -> bool:
        """A first line is a device if it is joined to the rest of the circuit, and else a title."""
        if card.name[0] in ".*":
            return False
        devices = (
            c for c in self.cards if c is not card and c.file is card.file and c.name[0] != "."
        )
        nodes = {"0", "gnd"} | {word.text for device in devices for word in device.head[1:]}
        ends = [word.text for word in card.words[1:3]]
        return len(card.words) < 4 or not nodes.issuperset(ends)

    def _include(self, file: File, section: str | None, place: str, stack: tuple) -> None:
        self._count += 1
        if (
            section
            and section in self._sections
            and not any(outer in self._sections for _, outer in stack)
        ):
            section, self.swapped = self._sections[section], True
        if (file, section) in stack:
            raise InputError(f"{place}: {file.path.name} includes itself")
        if len(stack) >= MAX_DEPTH or self._count > MAX_INCLUDES:
            raise InputError(
                f"{place}: over {MAX_DEPTH} levels of includes, or {MAX_INCLUDES:,} in all"
            )
        if not self._nesting:  # definitions that were read already would only clash
            if (file, section) in self._included:
                return
            self._included.add((file, section))
        control, ended = None, False
        for card in self._section(file, section, place):
            if card.name in (".control", ".endc"):
                control = card if card.name == ".control" else None
            elif control or card.marker == "*#":
                self.commands.append(card)
            elif card.name.startswith((".inc", ".lib")):
                self._include(*self._target(card), card.place, (*stack, (file, section)))
            elif card.name == ".end":
                ended = True  # xschem puts subcircuits after it, and people put notes
            elif not ended or self._nesting or card.name[0] == ".":
                self._nesting += (card.name == ".subckt") - (card.name == ".ends")
                self.cards.append(card)
        if control:
            raise control.error(".control has no .endc")

    def _target(self, card: Card) -> tuple[File, str | None]:
        if len(card.words) < 2:
            raise card.error(f"{card.name} names no file")
        first, last = card.words[1], card.words[-1]
        has_section = card.name == ".lib" and len(card.words) > 2
        word = first._replace(end=card.words[-2].end if has_section else last.end)
        name = card.file.text[word.start : word.end].strip("'\"")
        file = self.library.links[word] = self.library.open(name, card.file.path.parent, card.place)
        return file, last.text if has_section else None

    def _section(self, file: File, wanted: str | None, place: str) -> Iterator[Card]:
        """The cards of one .lib section, or with none wanted those outside every section."""
        current, found = None, []
        for card in self.library.cards(file):
            if (
                card.name == ".lib"
                and len(card.words) == 2
                and not re.search(r"[./\\]", card.words[1].text)
            ):
                current = card.words[1].text
                found.append(current)
            elif card.name == ".endl":
                current = None
            elif current == wanted:
                yield card
        if wanted and wanted not in found:
            sections = ", ".join(found[:20]) or "none"
            raise InputError(
                f"{place}: {file.path.name} has no section {wanted} (it has: {sections})"
            )
