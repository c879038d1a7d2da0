"""Algebra on the small matrices of one workspace, `w[slot, row, column]`.

At this size a BLAS call, an allocation or even an array view costs more than the arithmetic. So
matrices are named by their slot, and only the leading `n` rows and columns mean anything.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

ROWS, COLUMNS = 24, 40
_LANES = 8


@intrinsic
def _combine_rows(
    _: Any, w: Any, out: Any, c: Any, d: Any, a: Any, step: Any, b: Any, n: Any
) -> Any:
    """At flat offsets, eight lanes at once: out = c + d + sum of a[k * step] * b[k * COLUMNS].

    Numba does not vectorise loops this short by itself. LLVM fits the lanes to any processor.
    """

    def emit(context: Any, build: Any, signature: Any, arguments: Any) -> None:
        array, out, c, d, a, step, b, n = arguments
        data = context.make_array(signature.args[0])(context, build, array).data
        vector = ir.VectorType(ir.DoubleType(), _LANES)

        def lanes(offset: Any) -> Any:
            return build.bitcast(build.gep(data, [offset]), vector.as_pointer())

        start = build.fadd(build.load(lanes(c), align=8), build.load(lanes(d), align=8))
        total = cgutils.alloca_once_value(build, start)
        first = ir.Constant(ir.VectorType(ir.IntType(32), _LANES), None)
        with cgutils.for_range(build, n) as loop:
            weight = build.load(build.gep(data, [build.add(a, build.mul(loop.index, step))]))
            weights = build.insert_element(vector(None), weight, ir.IntType(32)(0))
            weights = build.shuffle_vector(weights, weights, first)
            row = build.load(lanes(build.add(b, build.mul(loop.index, n.type(COLUMNS)))), align=8)
            term = build.fmul(weights, row, flags=["contract"])
            build.store(build.fadd(build.load(total), term, flags=["contract"]), total)
        build.store(build.load(total), lanes(out), align=8)

    return types.void(w, *[types.intp] * 7), emit


_SLOT = types.intp
_WORKSPACE = types.float64[:, :, ::1]


@njit(types.void(_WORKSPACE, *[_SLOT] * 6, types.boolean), cache=True)
def multiply_add(
    w: np.ndarray, out: int, c: int, d: int, a: int, b: int, n: int, transpose: bool
) -> None:
    """out = c + d + a b, or c + d + aᵀ b. `out` must be neither `a` nor `b`."""
    size = ROWS * COLUMNS
    down, across = (1, COLUMNS) if transpose else (COLUMNS, 1)
    for j in range(0, n, _LANES):
        for i in range(n):
            at = i * COLUMNS + j
            left, right = a * size + i * down, b * size + j
            _combine_rows(w, out * size + at, c * size + at, d * size + at, left, across, right, n)


@njit(types.void(_WORKSPACE, _SLOT, _SLOT, types.float64, _SLOT), cache=True)
def scale(w: np.ndarray, out: int, a: int, factor: float, n: int) -> None:
    """out = factor a."""
    for i in range(n):
        for j in range(n):
            w[out, i, j] = factor * w[a, i, j]


@njit(types.void(_WORKSPACE, *[_SLOT] * 4), cache=True, error_model="numpy")
def eliminate(w: np.ndarray, a: int, first: int, n: int, columns: int) -> None:
    """Gauss-Jordan: solve rows `first` to `n` for their unknowns, and substitute in every row."""
    for p in range(first, n):
        pivot = p
        for i in range(p + 1, n):
            if abs(w[a, i, p]) > abs(w[a, pivot, p]):
                pivot = i
        inverse = 1 / w[a, pivot, p]
        for j in range(columns):
            value = w[a, pivot, j] * inverse
            w[a, pivot, j] = w[a, p, j]
            w[a, p, j] = value
        for i in range(n):
            factor = w[a, i, p]
            if i != p and factor != 0:
                for j in range(columns):
                    w[a, i, j] -= factor * w[a, p, j]
