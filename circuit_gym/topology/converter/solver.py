"""The bench's whole transient in a few microseconds, with no time steps.

Between switch edges a converter is linear, so any span of time is two matrices: D, which takes
the state from x to x + D x, and W, for which xᵀ W x is the integral of the output voltage
squared. Two spans in a row make a span. Doubling one very short span gives a phase, four phases
a period, and doubling that gives the 4,000 periods.
"""

import math

import numpy as np
from numba import njit, types

from circuit_gym.topology.converter import bench as b
from circuit_gym.topology.converter import equations as e
from circuit_gym.topology.converter.circuit import DUTIES, DUTY
from circuit_gym.topology.converter.matrices import COLUMNS, ROWS, eliminate, multiply_add, scale
from circuit_gym.topology.converter.structure import NO_POWER, NOT_SETTLED, VALID, check

# Columns of a result. The steady figures are those of the periodic steady state.
REASON, RATIO, EFFICIENCY, STEADY_RATIO, STEADY_EFFICIENCY = range(5)

# Workspace slots. A span has D in its slot and W in the next.
_X, _SCRATCH, _STEP = range(e.SLOTS, e.SLOTS + 3)
_SPARE, _OVERLAP, _PHASE, _HALF, _POWERS = range(e.SLOTS + 3, e.SLOTS + 13, 2)
_DOUBLINGS = b.PERIODS.bit_length()  # _POWERS + 2 k is the span of 2**k periods
_SLOTS = _POWERS + 2 * _DOUBLINGS
_WORKSPACE = types.float64[:, :, ::1]


@njit(types.void(_WORKSPACE, *[types.intp] * 4, types.boolean), cache=True)
def _chain(w: np.ndarray, out: int, first: int, then: int, n: int, squares: bool) -> None:
    multiply_add(w, out, first, then, then, first, n, False)
    if squares:
        multiply_add(w, _SCRATCH, then + 1, e.ZERO, then + 1, first, n, False)
        multiply_add(w, out + 1, first + 1, _SCRATCH, first, _SCRATCH, n, True)


@njit(types.void(_WORKSPACE, types.intp, types.intp, types.float64, types.intp), cache=True)
def _phase(w: np.ndarray, out: int, system: int, length: float, n: int) -> None:
    """The span of `length` periods under dx/dt = system x."""
    norm = 0.0
    for i in range(e.OUTPUT, n):
        total = 0.0
        for j in range(e.OUTPUT, n):
            total += abs(w[system, i, j])
        norm = max(norm, total)
    doublings = max(0, math.frexp(16 * norm * length)[1])
    step = math.ldexp(length, -doublings)
    now, other = (_SPARE, out) if doublings % 2 else (out, _SPARE)
    scale(w, other, system, step / 4, n)
    for order in range(3, 0, -1):  # exp - 1 to the fourth order, by Horner's rule
        scale(w, _STEP, system, step / order, n)
        source, target = (other, now) if order % 2 else (now, other)
        multiply_add(w, target, _STEP, e.ZERO, _STEP, source, n, False)
    for i in range(n):  # over so short a step the output is a straight line
        mean, rise = w[now, e.VOLT_PERIODS, i] / step, w[now, e.OUTPUT, i] * step / 12
        for j in range(n):
            w[now + 1, i, j] = mean * w[now, e.VOLT_PERIODS, j] + rise * w[now, e.OUTPUT, j]
    for _ in range(doublings):
        _chain(w, other, now, now, n, True)
        now, other = other, now


@njit(types.void(_WORKSPACE, types.intp, types.intp), cache=True)
def _rest(w: np.ndarray, change: int, n: int) -> None:
    """Set the state to the one for which change x = 0."""
    scale(w, _SCRATCH, change, 1.0, n)
    eliminate(w, _SCRATCH, e.OUTPUT, n, n)
    for i in range(e.OUTPUT, n):
        w[_X, 0, i] = -w[_SCRATCH, i, e.ONE]


@njit(types.UniTuple(types.float64, 3)(_WORKSPACE, types.intp, types.intp), cache=True)
def _run(w: np.ndarray, periods: int, n: int) -> tuple[float, float, float]:
    """Advance the state. Returns the means of the output, its square and the input current."""
    w[_X, 0, e.ONE], w[_X, 0, e.VOLT_PERIODS], w[_X, 0, e.AMP_PERIODS] = 1, 0, 0
    square = 0.0
    for bit in range(_DOUBLINGS):
        if periods >> bit & 1:
            span = _POWERS + 2 * bit
            for i in range(n):
                change = weighted = 0.0
                for j in range(n):
                    change += w[span, i, j] * w[_X, 0, j]
                    weighted += w[span + 1, i, j] * w[_X, 0, j]
                w[_X, 1, i] = change
                square += weighted * w[_X, 0, i]
            for i in range(n):
                w[_X, 0, i] += w[_X, 1, i]
    return w[_X, 0, e.VOLT_PERIODS] / periods, square / periods, w[_X, 0, e.AMP_PERIODS] / periods


@njit(cache=True, error_model="numpy")
def _efficiency(square: float, current: float, bench: np.ndarray) -> float:
    watts_out = square * bench[b.SOURCE_V] ** 2 / bench[b.LOAD_OHM]
    return 0.0 if watts_out < 1e-3 else watts_out / (current * bench[b.SOURCE_V] ** 2 + 0.01)


@njit(cache=True)
def judge(
    early: float, late: float, square: float, current: float, bench: np.ndarray, result: np.ndarray
) -> None:
    """Complete a result that holds the steady figures, for either simulator.

    The arguments are means per volt of source: of the output over each half of the window, and of
    its square and the input current over all of it.
    """
    volts = bench[b.SOURCE_V]
    ratio, efficiency = (early + late) / 2, _efficiency(square, current, bench)
    drift = abs(early - late)
    if not (current * volts**2 >= 1e-3 and 0 <= efficiency <= 1):
        result[REASON] = NO_POWER
    elif (drift > 0.01 * abs(ratio) and drift * volts > 0.5) or not (
        abs(ratio - result[STEADY_RATIO]) <= 0.005
        and abs(efficiency - result[STEADY_EFFICIENCY]) <= 0.005
    ):
        result[REASON] = NOT_SETTLED
    else:
        result[REASON], result[RATIO], result[EFFICIENCY] = VALID, ratio, efficiency


@njit(cache=True)
def workspace() -> tuple[np.ndarray, np.ndarray]:
    """Memory for `solve`, which one thread may use again and again."""
    w = np.empty((_SLOTS, ROWS, COLUMNS))
    w[e.ZERO] = 0
    return w, np.empty(e.GRAPH_SHAPE, np.int64)


@njit(cache=True)
def solve(
    row: np.ndarray, bench: np.ndarray, w: np.ndarray, g: np.ndarray, result: np.ndarray
) -> None:
    """Fill `result` for one packed converter. An invalid one has NaN for its figures."""
    result[REASON], result[RATIO], result[EFFICIENCY] = check(row), np.nan, np.nan
    if result[REASON] != VALID:
        return
    n = e.state_equations(row, bench, w, g)
    duty, overlap = DUTIES[row[DUTY]], b.EDGE_S / 2 * bench[b.FREQUENCY_HZ]
    _phase(w, _OVERLAP, e.BOTH_CLOSED, overlap, n)
    _phase(w, _PHASE, e.SB_CLOSED, duty + overlap, n)
    _chain(w, _HALF, _OVERLAP, _PHASE, n, True)
    _phase(w, _PHASE, e.SA_CLOSED, 1 - duty - 3 * overlap, n)
    _chain(w, _SPARE, _OVERLAP, _PHASE, n, True)
    _chain(w, _POWERS, _HALF, _SPARE, n, True)
    for bit in range(1, _DOUBLINGS):
        span = _POWERS + 2 * bit
        _chain(w, span, span - 2, span - 2, n, 1 << bit <= b.WINDOW // 2)

    _rest(w, _POWERS, n)
    result[STEADY_RATIO], square, current = _run(w, 1, n)
    result[STEADY_EFFICIENCY] = _efficiency(square, current, bench)

    _rest(w, e.SA_CLOSED, n)
    _run(w, b.PERIODS - b.WINDOW, n)  # only the state counts: these spans have no W
    early, early_square, early_current = _run(w, b.WINDOW // 2, n)
    late, late_square, late_current = _run(w, b.WINDOW // 2, n)
    square, current = (early_square + late_square) / 2, (early_current + late_current) / 2
    judge(early, late, square, current, bench, result)


@njit(cache=True, nogil=True)
def solve_rows(rows: np.ndarray, bench: np.ndarray) -> np.ndarray:
    """A result for each packed converter, on one core."""
    w, g = workspace()
    results = np.empty((len(rows), 5))
    for index in range(len(rows)):
        solve(rows[index], bench, w, g, results[index])
    return results
