"""Small random edits of packed converters, compiled. An edited one may be miswired."""

import numpy as np
from numba import njit

from circuit_gym.topology.converter.circuit import COUNT, DUTIES, DUTY, GND, KINDS, PARTS
from circuit_gym.topology.converter.sampling import below, pin_at
from circuit_gym.topology.converter.structure import VALID, check, part


@njit(cache=True)
def _renumber(row: np.ndarray) -> int:
    """Number the internal nets with no gaps. Returns the number of nets."""
    used = 0b111
    for pin in range(2 * row[COUNT]):
        used |= 1 << np.int64(row[pin_at(pin)])
    nets = old = 0
    while used >> old:
        if used >> old & 1:
            if nets != old:
                _merge(row, old, nets)
            nets += 1
        old += 1
    return nets


@njit(cache=True)
def _merge(row: np.ndarray, old: int, new: int) -> None:
    for pin in range(2 * row[COUNT]):
        if row[pin_at(pin)] == old:
            row[pin_at(pin)] = new


@njit(cache=True)
def _remove(row: np.ndarray, rng: np.random.Generator) -> int:
    """Take out a part, leaving a gap or a short, and return its kind."""
    index, last = below(rng, row[COUNT]), np.int64(row[COUNT]) - 1
    kind, a, b = part(row, index)
    for offset in range(PARTS, PARTS + 3):
        row[3 * index + offset] = row[3 * last + offset]
        row[3 * last + offset] = 0
    row[COUNT] = last
    if max(a, b) > GND and rng.random() < 0.4:
        _merge(row, max(a, b), min(a, b))
    return kind


@njit(cache=True)
def _insert(row: np.ndarray, kind: int, rng: np.random.Generator) -> None:
    """Add a part between two nets, or split a net in two and join the halves with it."""
    nets, count = _renumber(row), np.int64(row[COUNT])
    a = below(rng, nets)
    b = (a + 1 + below(rng, nets - 1)) % nets
    if rng.random() < 0.4:
        b = nets
        for pin in range(2 * count):
            if row[pin_at(pin)] == a and rng.random() < 0.5:
                row[pin_at(pin)] = b
    at = PARTS + 3 * count
    row[at], row[at + 1], row[at + 2], row[COUNT] = kind, a, b, count + 1


@njit(cache=True)
def rearrange(row: np.ndarray, rng: np.random.Generator) -> None:
    """One edit that keeps the components."""
    choice = rng.random()
    if choice < 0.5:
        _insert(row, _remove(row, rng), rng)
    elif choice < 0.75:
        row[pin_at(below(rng, 2 * row[COUNT]))] = below(rng, _renumber(row))
    elif choice < 0.93:
        a, b = PARTS + 3 * below(rng, row[COUNT]), PARTS + 3 * below(rng, row[COUNT])
        row[a], row[b] = row[b], row[a]
    else:
        row[DUTY] = below(rng, len(DUTIES))
    _renumber(row)


@njit(cache=True, nogil=True)
def mutants(rows: np.ndarray, fewest: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """For each converter, one a few edits away, of any components, that passes the checks."""
    edited = rows.copy()
    for index, row in enumerate(edited):
        for _ in range(20):
            for _ in range(1 + below(rng, 3)):
                choice = rng.random()
                if choice < 0.3 and row[COUNT] < most:
                    _insert(row, below(rng, len(KINDS)), rng)
                elif choice < 0.5 and row[COUNT] > fewest:
                    _remove(row, rng)
                elif choice < 0.7:
                    _remove(row, rng)
                    _insert(row, below(rng, len(KINDS)), rng)
                else:
                    rearrange(row, rng)
            _renumber(row)
            if check(row) == VALID:
                break
            row[:] = rows[index]
    return edited


@njit(cache=True)
def nearby(row: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The results of many single edits that pass the checks, with repeats."""
    edited = np.empty((60 * np.int64(row[COUNT]), len(row)), np.uint8)
    kept = 0
    for _ in range(len(edited)):
        edited[kept] = row
        rearrange(edited[kept], rng)
        kept += check(edited[kept]) == VALID
    return edited[:kept]
