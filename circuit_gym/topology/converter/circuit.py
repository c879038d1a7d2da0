"""A converter: two-pin parts between named nets, and a duty cycle."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from circuit_gym.errors import InputError

KINDS = ("Sa", "Sb", "C", "L")
SA, SB, CAPACITOR, INDUCTOR = range(4)
TERMINALS = ("VIN", "VOUT", "GND")
VIN, VOUT, GND = range(3)
DUTIES = (0.1, 0.3, 0.5, 0.7, 0.9)
MAX_PARTS = 16

# Compiled code takes a converter packed into a row of bytes: the number of parts, the index of
# the duty, then each part's kind and two nets. Nets are numbered from the terminals on.
COUNT, DUTY, PARTS = range(3)
ROW_BYTES = PARTS + 3 * MAX_PARTS

_NETS = (*TERMINALS, *(f"n{number}" for number in range(1, 2 * MAX_PARTS + 1)))
_KIND_NAMES = {kind.upper(): kind for kind in KINDS}


class Part(NamedTuple):
    kind: str
    a: str
    b: str


@dataclass(frozen=True, slots=True)
class Converter:
    """`Converter([("Sa", "VIN", "n1"), ("Sb", "n1", "GND"), ("L", "n1", "VOUT")], duty=0.3)`.

    As in SPICE, letter case does not matter and net `0` is ground. Internal nets are renamed
    `n1`, `n2`, … in order of appearance.
    """

    packed: bytes

    def __init__(self, parts: Iterable[Iterable[str]], duty: float) -> None:
        if not isinstance(parts, list | tuple) or not parts:
            raise InputError('parts must be a list such as [["Sa", "VIN", "n1"], …]')
        if len(parts) > MAX_PARTS:
            raise InputError(f"{len(parts)} parts is more than the limit of {MAX_PARTS}")
        if duty not in DUTIES:
            raise InputError(f"duty must be one of {DUTIES}, not {reprlib.repr(duty)}")
        nets = {"VIN": VIN, "VOUT": VOUT, "GND": GND, "0": GND}
        row = [len(parts), DUTIES.index(duty)]
        for number, part in enumerate(parts, start=1):
            match part:
                case [str(kind), str() | int() as a, str() | int() as b] if (
                    str(a).strip() and str(b).strip()
                ):
                    row.append(KINDS.index(parse_kind(kind)))
                    row.append(nets.setdefault(str(a).strip().upper(), len(nets) - 1))
                    row.append(nets.setdefault(str(b).strip().upper(), len(nets) - 1))
                case _:
                    raise InputError(
                        f"part {number} must be [kind, net, net], not {reprlib.repr(part)}"
                    )
        object.__setattr__(self, "packed", bytes(row).ljust(ROW_BYTES, b"\0"))

    @classmethod
    def unpack(cls, row: np.ndarray | bytes) -> Self:
        """The converter in a packed row, which is trusted."""
        converter = object.__new__(cls)
        object.__setattr__(converter, "packed", bytes(row))
        return converter

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        for key in ("parts", "duty"):
            if key not in record:
                raise InputError(f'a converter needs "parts" and "duty", and "{key}" is missing')
        return cls(record["parts"], record["duty"])

    def to_json(self) -> dict[str, Any]:
        return {"parts": [list(part) for part in self.parts], "duty": self.duty}

    @property
    def duty(self) -> float:
        """The share of a period for which `Sb` conducts. `Sa` conducts for the rest."""
        return DUTIES[self.packed[DUTY]]

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(Part(KINDS[kind], _NETS[a], _NETS[b]) for kind, a, b in self._numbered())

    @property
    def names(self) -> list[str]:
        """Each part's name in netlists and pictures: Sa1, Sa2, L1, …"""
        kinds = [part.kind for part in self.parts]
        return [f"{kind}{kinds[: i + 1].count(kind)}" for i, kind in enumerate(kinds)]

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(KINDS[kind] for kind, _, _ in sorted(self._numbered()))

    def canonical(self) -> "Converter":
        """The one form shared by every renaming of nets, order of parts and flip of pins."""
        import igraph  # slow to import, and simulation does not need it

        parts = self._numbered()
        nets = max(GND, *(max(a, b) for _, a, b in parts)) + 1  # numbered with no gaps
        colours = [VIN, VOUT, GND, *[3] * (nets - 3), *(4 + kind for kind, _, _ in parts)]
        pins = [(nets + i, net) for i, (_, a, b) in enumerate(parts) for net in {a, b}]
        order = igraph.GraphBase(len(colours), pins).canonical_permutation(color=colours)
        inner = [vertex for vertex in order if GND < vertex < nets]
        number = {net: i for i, net in enumerate([VIN, VOUT, GND, *inner])}
        rows = sorted((kind, *sorted((number[a], number[b]))) for kind, a, b in parts)
        number = {VIN: VIN, VOUT: VOUT, GND: GND}
        row = [len(parts), self.packed[DUTY]]
        for kind, a, b in rows:
            row += kind, number.setdefault(a, len(number)), number.setdefault(b, len(number))
        return self.unpack(bytes(row).ljust(ROW_BYTES, b"\0"))

    def _numbered(self) -> list[tuple[int, int, int]]:
        cells = iter(self.packed[PARTS : PARTS + 3 * self.packed[COUNT]])
        return list(zip(cells, cells, cells, strict=True))

    def __len__(self) -> int:
        return self.packed[COUNT]

    def __str__(self) -> str:
        return ", ".join(f"{kind} {a}-{b}" for kind, a, b in self.parts) + f", duty {self.duty}"

    def __repr__(self) -> str:
        return f"Converter({[tuple(part) for part in self.parts]}, duty={self.duty})"


def parse_kind(name: object) -> str:
    kind = _KIND_NAMES.get(str(name).strip().upper())
    if kind is None:
        raise InputError(f"{reprlib.repr(name)} is no kind of part: use {', '.join(KINDS)}")
    return kind


def pack(converters: Iterable[Converter]) -> np.ndarray:
    """A row of bytes for each converter."""
    joined = bytearray().join([converter.packed for converter in converters])
    return np.frombuffer(joined, np.uint8).reshape(-1, ROW_BYTES)
