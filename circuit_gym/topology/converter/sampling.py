"""Random converters."""

import numpy as np
from numba import njit

from circuit_gym.topology.converter.circuit import COUNT, DUTIES, DUTY, KINDS, PARTS, ROW_BYTES
from circuit_gym.topology.converter.structure import MISWIRED, check


@njit(cache=True, inline="always")
def below(rng: np.random.Generator, limit: int) -> int:
    """A random integer from 0 to limit - 1, without the array that `rng.integers` allocates."""
    return int(rng.random() * limit)


@njit(cache=True, inline="always")
def pin_at(pin: int) -> int:
    """Where a packed row holds the net of a pin, counting two pins to a part."""
    return PARTS + 1 + pin + pin // 2


@njit(cache=True)
def rewire(row: np.ndarray, rng: np.random.Generator) -> None:
    """Give the two or more parts in a packed row a random duty and wiring that is not miswired."""
    count = np.int64(row[COUNT])
    row[DUTY] = below(rng, len(DUTIES))
    inner = 0
    for _ in range(count - 2):
        inner += rng.random() < 0.45
    while True:
        for pin in range(2 * count):  # a pin for each terminal, two for each other net, then any
            net = pin if pin < 3 else 3 + (pin - 3) // 2
            here, there = pin_at(pin), pin_at(below(rng, pin + 1))
            row[here] = row[there]
            row[there] = net if net < 3 + inner else below(rng, 3 + inner)
        if check(row) != MISWIRED:
            return


@njit(cache=True, nogil=True)
def random_rows(sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A packed converter of random parts for each number of parts in `sizes`."""
    rows = np.zeros((len(sizes), ROW_BYTES), np.uint8)
    for index, size in enumerate(sizes):
        rows[index, COUNT] = size
        for i in range(size):
            rows[index, PARTS + 3 * i] = below(rng, len(KINDS))
        rewire(rows[index], rng)
    return rows
