"""A circuit as devices on nets, with no sizes: when it is legal, and when two are the same."""

import hashlib
import re
import reprlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from circuit_gym.errors import InputError, suggest

MAX_DEVICES = 96

# Each kind's pins, in SPICE's order. A short is a bare wire between the supplies.
PINS = {
    "nmos": "DGSB",
    "pmos": "DGSB",
    "npn": "CBE",
    "pnp": "CBE",
    "resistor": "PN",
    "capacitor": "PN",
    "inductor": "PN",
    "diode": "PN",
    "short": "PN",
}
# Pins of one letter may change places without changing the circuit.
_ROLES = PINS | {"nmos": "DGDB", "pmos": "DGDB"}
_ROLES |= dict.fromkeys(["resistor", "capacitor", "inductor", "short"], "PP")

# AnalogGenie's classes of port, and how many there may be of each. PORT is for any other name.
_CLASSES = {"VIN": 10, "VOUT": 6, "VB": 10, "IB": 6, "IIN": 2, "IOUT": 4, "VREF": 2, "IREF": 2}
_CLASSES |= {"VCM": 2, "VCLK": 8, "VCONT": 6, "VLO": 4, "VRF": 2, "VIF": 2, "VBB": 4, "PORT": 12}
PORTS = {"VSS": "VSS", "VDD": "VDD"} | {
    f"{name}{number}": name for name, count in _CLASSES.items() for number in range(1, count + 1)
}

_LABELS = dict.fromkeys(
    ["net", *PORTS.values(), *PINS, *(f"{kind}.{pin}" for kind in PINS for pin in PINS[kind])]
)
_COLOURS = {label: number for number, label in enumerate(_LABELS)}


class Device(NamedTuple):
    kind: str
    nets: tuple[str, ...]  # for each pin: a port, or any other name for an inner net


@dataclass(frozen=True, eq=False)
class Schematic:
    """Two are equal if they differ only in order, in the names of inner nets, in the numbering
    of ports within a class, or in which way round a MOSFET's channel or a passive part is."""

    devices: tuple[Device, ...]

    @classmethod
    def from_json(cls, rows: Any) -> Self:
        """From a list such as [["nmos", "VOUT1", "VIN1", "VSS", "VSS"], …]. Raises InputError."""
        if not isinstance(rows, list) or len(rows) > MAX_DEVICES + 1:
            raise InputError(f"devices must be a list of at most {MAX_DEVICES}")
        return cls(tuple(_device(number, row) for number, row in enumerate(rows, 1)))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls.from_json([part.split() for part in text.split(";") if part])

    def to_json(self) -> list[list[str]]:
        return [[kind, *nets] for kind, nets in self.devices]

    def __str__(self) -> str:
        return "; ".join(map(" ".join, self.to_json()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schematic) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __len__(self) -> int:
        return len(self.devices)

    @cached_property
    def nets(self) -> Counter[str]:
        """How many pins each net has."""
        return Counter(net for device in self.devices for net in device.nets)

    @property
    def ports(self) -> list[str]:
        return [port for port in PORTS if port in self.nets]

    @cached_property
    def fault(self) -> str | None:
        """Why the circuit is illegal, if it is."""
        if "VDD" in shorted_to("VSS", self.devices):
            return "shorted_supplies"
        if any(pins == 1 and net not in PORTS for net, pins in self.nets.items()):
            return "unconnected_pin"
        return None if self.devices else "no_devices"

    @cached_property
    def key(self) -> str:
        """128 bits of the SHA-256 of the graph's canonical form, which BLISS finds exactly."""
        import igraph  # slow to import

        vertex = {net: index for index, net in enumerate(self.nets)}
        labels = [PORTS.get(net, "net") for net in vertex]
        edges: list[tuple[int, int]] = []
        for kind, nets in self.devices:
            body = len(labels)
            labels += kind, *(f"{kind}.{role}" for role in _ROLES[kind])
            for pin, net in enumerate(nets, body + 1):
                edges += (body, pin), (pin, vertex[net])
        graph = igraph.Graph(len(labels), edges, vertex_attrs={"label": labels})
        order = graph.canonical_permutation(color=[_COLOURS[label] for label in labels])
        graph = graph.permute_vertices(order)
        form = graph.vs["label"], sorted(map(sorted, graph.get_edgelist()))
        return hashlib.sha256(repr(form).encode()).hexdigest()[:32]

    @property
    def name(self) -> str:
        """For files and subcircuits."""
        return f"c{self.key[:10]}"


def _device(number: int, row: Any) -> Device:
    if not (isinstance(row, list) and row and all(isinstance(word, str) for word in row)):
        raise InputError(f"device {number} must be a kind and its nets, not {reprlib.repr(row)}")
    if (kind := row[0].lower()) not in PINS:
        raise InputError(f"device {number} is of no known kind. {suggest(kind, PINS)}")
    if len(row) != 1 + len(PINS[kind]) or not all(re.fullmatch(r"(?a)\w+", net) for net in row[1:]):
        pins = ", ".join(PINS[kind])
        raise InputError(f"device {number} needs a net for each of {pins}, in letters and digits")
    return Device(kind, tuple(n.upper() if n.upper() in PORTS else n.lower() for n in row[1:]))


def shorted_to(net: str, devices: Iterable[Device]) -> set[str]:
    """The nets that wires and inductors join to `net` at DC, itself included."""
    links = [set(nets) for kind, nets in devices if kind in ("inductor", "short")]
    found = {net}
    while more := {end for link in links if link & found for end in link} - found:
        found |= more
    return found


# Keys that were stored without this one's came from another labelling, and cannot be compared.
PROBE = Schematic(
    tuple(
        Device(kind, tuple(f"n{(step * pin + start) % 5}" for pin in range(len(pins))))
        for step, (kind, pins) in enumerate(PINS.items())
        for start in range(5 - step // 8)
    )
)
