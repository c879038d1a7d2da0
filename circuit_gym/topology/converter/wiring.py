"""From packed converters to the grammar's boards and back, compiled."""

import numpy as np
from numba import njit

from circuit_gym.topology.converter import grammar as fm
from circuit_gym.topology.converter.circuit import COUNT, DUTY, MAX_PARTS, PARTS, ROW_BYTES
from circuit_gym.topology.converter.structure import part


@njit(cache=True)
def known_nets(board: np.ndarray) -> np.ndarray:
    """Each vertex's two nets so far, numbered in order of opening, and -1 for a free pin."""
    size = board.shape[1]
    nets = np.full((size, 2), -1)
    net = 0
    for r in range(min(size, board[fm.CURSOR, fm.ROW] + 1)):
        for bit in range(board[fm.FREE, r]):
            for v in range(r, size):
                if v == r or board[fm.JOINS + r, v] >> bit & 1:
                    nets[v, int(nets[v, 0] >= 0)] = net
            net += 1
    return nets


@njit(cache=True)
def to_row(board: np.ndarray) -> np.ndarray:
    """The packed converter on a finished board."""
    nets = known_nets(board)
    row = np.zeros(ROW_BYTES, np.uint8)
    row[COUNT], row[DUTY] = len(nets) - 3, board[fm.CURSOR, fm.DUTY]
    for v in range(3, len(nets)):
        at = PARTS + 3 * (v - 3)
        row[at] = board[fm.VERTEX, v] - fm.FIRST_KIND
        row[at + 1], row[at + 2] = nets[v, 0], nets[v, 1]
    return row


@njit(cache=True)
def _sort(order: np.ndarray, keys: np.ndarray, start: int) -> None:
    """Stably, the largest key first."""
    for i in range(start + 1, len(order)):
        while i > start and keys[order[i]] > keys[order[i - 1]]:
            order[i], order[i - 1] = order[i - 1], order[i]
            i -= 1


@njit(cache=True)
def to_board(row: np.ndarray, ordered: bool) -> np.ndarray:
    """The finished board of a converter that is not miswired.

    Parts of one kind keep their order. If `ordered`, those that join earlier nets come first
    instead, and among equals those on busier nets, which is an order that a model can learn.
    """
    count = np.int64(row[COUNT])
    size = 3 + count
    ends, busy = np.zeros(size, np.int64), np.zeros(2 * MAX_PARTS + 3, np.int64)
    keys, kinds = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for i in range(count):
        kind, a, b = part(row, i)
        ends[3 + i], kinds[3 + i] = 1 << a | 1 << b, kind
        busy[a] += 625 + 5 ** (3 - kind)
        busy[b] += 625 + 5 ** (3 - kind)
    for v in range(size):
        if v < 3:
            ends[v] = 1 << v
        else:
            kind, a, b = part(row, v - 3)
            keys[v] = (3 - kind) << 56 | (busy[a] + busy[b]) * ordered
    order = np.arange(size)
    _sort(order, keys, 3)
    joins = np.zeros((size, size), np.int64)  # by row, and by vertex before sorting
    free = np.zeros(size, np.int64)
    seen = 0
    for r in range(size):
        fresh = ends[order[r]] & ~seen
        seen |= fresh
        first = fresh & -fresh
        free[r] = (first != 0) + (fresh != first)
        for _ in range(2):  # the second time with the pins swapped, if they need it
            for v in order[r + 1 :]:
                joins[r, v] = (ends[v] & first != 0) + 2 * (ends[v] & (fresh ^ first) != 0)
                shift = 54 - 2 * r
                keys[v] = keys[v] & ~(3 << shift) | fm.RANK[joins[r, v]] * ordered << shift
            _sort(order, keys, max(3, r + 1))
            c = r + 1
            while c < size and joins[r, order[c]] in (0, 3):
                c += 1
            if c == size or joins[r, order[c]] == 1:
                break
            first ^= fresh
    board = fm.new_board(kinds[order[3:]], ordered)
    for r in range(size):
        board[fm.FREE, r] = free[r]
        for c in range(r + 1, size):
            board[fm.JOINS + r, c] = joins[r, order[c]]
    board[fm.CURSOR, fm.ROW], board[fm.CURSOR, fm.DUTY] = size, row[DUTY]
    return board
