"""A converter's state equations, dx/dt = A x, for each setting of its switches.

A spanning tree takes capacitors first, then resistors and switches, then inductors. The voltages
of the tree's capacitors and the currents of the inductors left out of it are independent states,
whatever capacitor loops and inductor cut-sets the circuit has. The voltages of the tree's
resistors follow from those, and are eliminated.

Time is in periods, and the source is 1 V. Three more states hold the constant 1 and integrate
the output voltage and the source's current.
"""

import numpy as np
from numba import njit

from circuit_gym.topology.converter import bench as b
from circuit_gym.topology.converter.circuit import (
    CAPACITOR,
    COUNT,
    GND,
    INDUCTOR,
    MAX_PARTS,
    SA,
    SB,
    VIN,
    VOUT,
)
from circuit_gym.topology.converter.matrices import eliminate, multiply_add
from circuit_gym.topology.converter.structure import part

ONE, VOLT_PERIODS, AMP_PERIODS, OUTPUT = range(4)  # states; the circuit's own start at OUTPUT
ZERO, SA_CLOSED, SB_CLOSED, BOTH_CLOSED, _MASS, _SYSTEM = range(6)  # workspace slots
SLOTS = 6

_LOAD_C, _SOURCE_R, _LOAD_R = range(4, 7)  # the bench's branches, numbered on from the kinds
_BRANCHES = MAX_PARTS + 3
_KIND, _FROM, _TO, _IN_TREE, _UNKNOWN, _GROUP = range(6)
GRAPH_SHAPE = (3, _BRANCHES, _BRANCHES)
_TABLE, _POTENTIAL, _DROP = range(3)


@njit(cache=True)
def _span(row: np.ndarray, g: np.ndarray) -> int:
    """List the branches, and write each one's voltage as a sum of the tree's. Returns how many."""
    count = 0
    for kind in (_LOAD_C, CAPACITOR, _SOURCE_R, _LOAD_R, SA, SB, INDUCTOR):
        for index in range(row[COUNT] if kind < _LOAD_C else 1):
            found, start, end = part(row, index)
            if kind >= _LOAD_C:
                found, start, end = kind, VIN if kind == _SOURCE_R else VOUT, GND
            if found == kind:
                g[_TABLE, count, _KIND], g[_TABLE, count, _FROM] = kind, start
                g[_TABLE, count, _TO] = end
                count += 1
    nets = GND + 1
    for i in range(count):
        nets = max(nets, g[_TABLE, i, _FROM] + 1, g[_TABLE, i, _TO] + 1)
    for net in range(nets):
        g[_TABLE, net, _GROUP] = net
        for k in range(count):
            g[_POTENTIAL, net, k] = 0
    for i in range(count):
        start, end = g[_TABLE, i, _FROM], g[_TABLE, i, _TO]
        moved, kept = g[_TABLE, start, _GROUP], g[_TABLE, end, _GROUP]
        g[_TABLE, i, _IN_TREE] = moved != kept
        for k in range(count):
            g[_DROP, i, k] = g[_POTENTIAL, start, k] - g[_POTENTIAL, end, k]
        if moved != kept:
            for net in range(nets):
                if g[_TABLE, net, _GROUP] == moved:
                    g[_TABLE, net, _GROUP] = kept
                    for k in range(i):
                        g[_POTENTIAL, net, k] -= g[_DROP, i, k]
                    g[_POTENTIAL, net, i] = 1
            for k in range(i + 1):
                g[_DROP, i, k] = k == i
    return count


@njit(cache=True)
def _number_unknowns(g: np.ndarray, count: int) -> tuple[int, int]:
    """Returns the number of states, and of states and resistor voltages together."""
    states = size = OUTPUT
    for stores_energy in (True, False):
        states = size
        for i in range(count):
            kind = g[_TABLE, i, _KIND]
            reactive = kind in (_LOAD_C, CAPACITOR, INDUCTOR)
            if reactive == stores_energy and g[_TABLE, i, _IN_TREE] != (kind == INDUCTOR):
                g[_TABLE, i, _UNKNOWN] = size
                size += 1
    return states, size


@njit(cache=True, error_model="numpy")
def _stamp(g: np.ndarray, count: int, bench: np.ndarray, w: np.ndarray) -> None:
    """Kirchhoff's laws, as mass dx/dt = system x, with a system in each phase's slot."""
    hertz = bench[b.FREQUENCY_HZ]
    closed, opened = 1 / bench[b.CLOSED_OHM], 1 / bench[b.OPEN_OHM]
    for i in range(count):
        kind, own = g[_TABLE, i, _KIND], g[_TABLE, i, _UNKNOWN]
        if kind == INDUCTOR and g[_TABLE, i, _IN_TREE]:
            continue
        if kind == INDUCTOR:
            w[_MASS, own, own] += bench[b.INDUCTANCE_H] * hertz
        for k in range(i + 1):
            sign, p = g[_DROP, i, k], g[_TABLE, k, _UNKNOWN]
            if sign == 0:
                continue
            if g[_TABLE, k, _KIND] == INDUCTOR:  # a tree inductor carries every loop through it
                for m in range(k + 1, count):
                    if g[_DROP, m, k]:
                        mutual = sign * g[_DROP, m, k] * bench[b.INDUCTANCE_H] * hertz
                        w[_MASS, own, g[_TABLE, m, _UNKNOWN]] += mutual
                continue
            for phase in range(SA_CLOSED, BOTH_CLOSED + 1):
                if kind == INDUCTOR:
                    w[phase, own, p] += sign
                    w[phase, p, own] -= sign
                elif kind == _SOURCE_R:
                    w[phase, p, ONE] += sign / bench[b.SOURCE_OHM]
                    w[phase, AMP_PERIODS, p] -= sign / bench[b.SOURCE_OHM]
            for m in range(0 if kind == INDUCTOR else i + 1):
                both, q = sign * g[_DROP, i, m], g[_TABLE, m, _UNKNOWN]
                if both == 0:
                    continue
                if kind in (CAPACITOR, _LOAD_C):
                    farad = bench[b.CAPACITANCE_F if kind == CAPACITOR else b.LOAD_F]
                    w[_MASS, p, q] += both * farad * hertz
                    continue
                siemens = closed
                if kind > _LOAD_C:
                    siemens = 1 / bench[b.SOURCE_OHM if kind == _SOURCE_R else b.LOAD_OHM]
                w[SA_CLOSED, p, q] -= both * (opened if kind == SB else siemens)
                w[SB_CLOSED, p, q] -= both * (opened if kind == SA else siemens)
                w[BOTH_CLOSED, p, q] -= both * siemens
    for phase in range(SA_CLOSED, BOTH_CLOSED + 1):
        w[phase, VOLT_PERIODS, OUTPUT] = 1
        w[phase, AMP_PERIODS, ONE] = 1 / bench[b.SOURCE_OHM]


@njit(cache=True)
def state_equations(row: np.ndarray, bench: np.ndarray, w: np.ndarray, g: np.ndarray) -> int:
    """Put A in the slots SA_CLOSED, SB_CLOSED and BOTH_CLOSED, and return its size."""
    count = _span(row, g)
    n, size = _number_unknowns(g, count)
    for slot in range(SA_CLOSED, _MASS + 1):
        for i in range(size):
            for j in range(2 * n if slot == _MASS else size):
                w[slot, i, j] = 0
    _stamp(g, count, bench, w)
    for i in range(n):
        w[_MASS, i, i] += i < OUTPUT
        w[_MASS, i, n + i] = 1
    eliminate(w, _MASS, OUTPUT, n, 2 * n)
    for i in range(n):
        for j in range(n):
            w[_MASS, i, j] = w[_MASS, i, n + j]
    for phase in range(SA_CLOSED, BOTH_CLOSED + 1):
        eliminate(w, phase, n, size, size)
        for i in range(n):
            for j in range(n):
                w[_SYSTEM, i, j] = w[phase, i, j]
        multiply_add(w, phase, ZERO, ZERO, _MASS, _SYSTEM, n, False)
    return n
