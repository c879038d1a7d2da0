"""Which FM tokens are legal, compiled.

A net is settled in the row of its lowest vertex. So the only choices are in cells right of the
diagonal, where the column's part may join the nets that the row opens with its free pins. Every
other cell repeats what is known. A choice is legal if a search finds a way to finish from it.

The state is a board: a few rows of book-keeping, then for each cell the nets joined, as two bits.
"""

import numpy as np
from numba import njit

from circuit_gym.topology.converter.circuit import DUTIES, KINDS, TERMINALS

VOCABULARY = (
    *(f"<duty {duty}>" for duty in DUTIES),
    *TERMINALS,
    *KINDS,
    *("<no edge>", "<edge 1>", "<edge 2>", "<both edges>", "<sep>"),
)
FIRST_VERTEX, FIRST_KIND, NO_EDGE, SEP = map(VOCABULARY.index, ["VIN", "Sa", "<no edge>", "<sep>"])
DUTY_TOKENS = (1 << len(DUTIES)) - 1  # a set of tokens, like a set of vertices, is a bit mask

VERTEX, FREE, _GROUP, CURSOR, JOINS = range(5)  # rows of a board
ROW, COLUMN, DUTY, LAST, ORDERED = range(5)  # places in its CURSOR row
RANK = (0, 2, 1, 3)  # of each join, in the order of an ordered game


@njit(cache=True)
def new_board(kinds: np.ndarray, ordered: bool) -> np.ndarray:
    """For two or more sorted kinds. If `ordered`, parts that are so far alike join in order."""
    size = 3 + len(kinds)
    board = np.zeros((JOINS + size, size), np.int32)
    for v in range(size):
        board[VERTEX, v] = FIRST_VERTEX + v if v < 3 else FIRST_KIND + kinds[v - 3]
        board[FREE, v] = 1 if v < 3 else 2
    board[CURSOR, DUTY], board[CURSOR, LAST], board[CURSOR, ORDERED] = -1, SEP, ordered
    return board


@njit(cache=True, inline="always")
def _pins(join: int) -> int:
    return (join + 1) >> 1


@njit(cache=True, inline="always")
def _set(board: np.ndarray, r: int, c: int, join: int) -> None:
    board[FREE, c] += _pins(board[JOINS + r, c]) - _pins(join)
    board[JOINS + r, c] = join


@njit(cache=True, inline="always")
def alike(board: np.ndarray, r: int, a: int, b: int) -> bool:
    """Whether two parts are of one kind, and joined the same nets in the rows before r."""
    same = board[VERTEX, a] == board[VERTEX, b]
    for q in range(r):
        same &= board[JOINS + q, a] == board[JOINS + q, b]
    return same


@njit(cache=True)
def _allowed(board: np.ndarray, r: int, c: int, join: int) -> bool:
    """Whether an empty cell may take a join, as far as its own row can tell."""
    if join >> board[FREE, r] or _pins(join) > board[FREE, c]:
        return False
    if join == 2:  # pin 1 is the first to have a neighbour that the other lacks
        first = r + 1
        while first < c and board[JOINS + r, first] != 1:
            first += 1
        if first == c:
            return False
    if board[CURSOR, ORDERED] and c - 1 > r and RANK[join] > RANK[board[JOINS + r, c - 1]]:
        return not alike(board, r, c - 1, c)
    return True


@njit(cache=True)
def _close_row(board: np.ndarray, r: int) -> bool:
    """Whether each net that the row opened has a second pin, and no island has been cut off."""
    size = board.shape[1]
    group, joined, unfinished = 1 << r, 0, 0
    for c in range(r + 1, size):
        joined |= board[JOINS + r, c]
        group |= (board[JOINS + r, c] != 0) << c
        unfinished |= (board[FREE, c] != 0) << c
    for q in range(r):
        if board[_GROUP, q] & group:
            group |= board[_GROUP, q]
    board[_GROUP, r] = group
    whole = group == (1 << size) - 1
    return joined == (1 << board[FREE, r]) - 1 and (whole or group & unfinished != 0)


@njit(cache=True)
def _next_cell(board: np.ndarray, r: int, c: int) -> tuple[int, int]:
    """The next cell where both vertices have a free pin. Its row is -1 at a dead end."""
    size = board.shape[1]
    while r < size:
        if board[FREE, r]:
            for column in range(max(c + 1, 3), size):
                if board[FREE, column]:
                    return r, column
            if not _close_row(board, r):
                return -1, 0
        else:
            board[_GROUP, r] = 0
        r = c = r + 1
    return size, 0


@njit(cache=True)
def _can_finish(board: np.ndarray, r: int, c: int, trail: np.ndarray) -> bool:
    """Search depth first from a cell just filled, and leave the later cells empty again."""
    size, depth = board.shape[1], 0
    while True:
        r, c = _next_cell(board, r, c)
        if r == size:
            for step in range(depth):
                _set(board, trail[step, 0], trail[step, 1], 0)
            return True
        if r >= 0:
            trail[depth, 0], trail[depth, 1], trail[depth, 2] = r, c, 4
            depth += 1
        while depth:
            r, c, join = trail[depth - 1, 0], trail[depth - 1, 1], trail[depth - 1, 2] - 1
            _set(board, r, c, 0)
            while join >= 0 and not _allowed(board, r, c, join):
                join -= 1
            if join >= 0:
                trail[depth - 1, 2] = join
                _set(board, r, c, join)
                break
            depth -= 1
        if not depth:
            return False


@njit(cache=True)
def pin_nets(board: np.ndarray, v: int) -> tuple[int, int]:
    """The vertices on the nets of a vertex's pins 1 and 2, as far as they are known."""
    first = second = 0
    for q in range(v + 1):
        for bit in range(2):
            if board[JOINS + q, v] >> bit & 1 if q < v else bit < board[FREE, v]:
                net = 1 << q
                for c in range(q + 1, board.shape[1]):
                    net |= (board[JOINS + q, c] >> bit & 1) << c
                first, second = (first, net) if first else (net, 0)
    differ = first ^ second
    return (second, first) if second & differ & -differ else (first, second)


@njit(cache=True)
def token_of(board: np.ndarray, r: int, c: int, join: int) -> int:
    if r < 3 or board[FREE, r] == 2:
        return NO_EDGE + join
    return NO_EDGE + (pin_nets(board, r)[0] >> c & 1 | join << 1)


@njit(cache=True)
def advance(board: np.ndarray, token: int) -> int:
    """Play a legal token and all that it forces. Returns the legal tokens, or 0 at the end."""
    size = board.shape[1]
    r, c = np.int64(board[CURSOR, ROW]), np.int64(board[CURSOR, COLUMN])
    board[CURSOR, LAST] = token
    if board[CURSOR, DUTY] < 0:
        board[CURSOR, DUTY] = token
    else:
        _set(board, r, c, (token - NO_EDGE) >> (r >= 3 and board[FREE, r] == 1))
    trail = np.empty((size * size // 2, 3), np.int64)
    while True:
        r, c = _next_cell(board, r, c)
        board[CURSOR, ROW], board[CURSOR, COLUMN] = r, c
        if r == size:
            return 0
        legal = only = 0
        for join in range(4):
            if _allowed(board, r, c, join):
                _set(board, r, c, join)
                finishes = _can_finish(board, r, c, trail)
                _set(board, r, c, 0)
                if finishes:
                    legal, only = legal | 1 << token_of(board, r, c, join), join
        if legal & (legal - 1):
            return legal
        _set(board, r, c, only)


@njit(cache=True)
def played(board: np.ndarray) -> int:
    """How many tokens come before the cursor."""
    size, r = board.shape[1], board[CURSOR, ROW]
    if board[CURSOR, DUTY] < 0:
        return 0
    return 1 + r * (size + 1) + 1 + (board[CURSOR, COLUMN] if r < size else 0)


@njit(cache=True)
def sequence(board: np.ndarray) -> np.ndarray:
    """The tokens before the cursor: the duty, each vertex and its cells, and `<sep>`."""
    size = board.shape[1]
    tokens = np.empty(2 + size * (size + 1), np.int64)
    tokens[0], tokens[-1] = board[CURSOR, DUTY], SEP
    for r in range(min(size, board[CURSOR, ROW] + 1)):
        first, second = pin_nets(board, r)
        tokens[1 + r * (size + 1)] = board[VERTEX, r]
        for c in range(size):
            edges = first >> c & 1 | (second >> c & 1) << 1
            tokens[2 + r * (size + 1) + c] = NO_EDGE + (0 if c == r else edges)
    return tokens[: played(board)]
