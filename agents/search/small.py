"""The small prior at search time: NumPy, with cached keys and values.

A search takes many small steps, for which torch's overhead would be several times the arithmetic.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from threadpoolctl import ThreadpoolController

from agents.search.prior import Prior
from circuit_gym.errors import InputError
from circuit_gym.topology.game import Position, TokenGame

EPSILON = 1e-6


@dataclass(frozen=True)
class Shape:
    layers: int = 3
    width: int = 192
    hidden: int = 768
    attention: int = 64  # the width of all heads together
    heads: int = 2

    def __post_init__(self) -> None:
        if min(vars(self).values()) < 1 or self.attention % self.heads:
            raise InputError("a model's sizes must be positive, and heads must divide attention")


class _Cache:
    """Keys and values as a tree, so that sequences share those of a common prefix."""

    def __init__(self, shape: Shape, conditions: np.ndarray) -> None:
        self.conditions, self.used = conditions, 0
        self.parents = np.empty(256, np.int64)
        self.pairs = np.empty((256, shape.layers, 2 * shape.attention), np.float32)

    def add(self, parents: Sequence[int]) -> int:
        """Make room for a child of each parent, and return the first one's slot."""
        first, self.used = self.used, self.used + len(parents)
        if self.used > len(self.parents):
            self.parents = np.resize(self.parents, 2 * self.used)
            pairs, self.pairs = (
                self.pairs,
                np.empty_like(self.pairs, shape=(2 * self.used, *self.pairs.shape[1:])),
            )
            self.pairs[:first] = pairs[:first]
        self.parents[first : self.used] = parents
        return first


class _State(NamedTuple):
    cache: _Cache
    game: int
    slot: int
    position: Position


@njit(cache=True, fastmath=True)
def _normalise(x: np.ndarray) -> np.ndarray:
    out = np.empty_like(x)
    for i in range(len(x)):
        square = np.float32(0)
        for j in range(x.shape[1]):
            square += x[i, j] * x[i, j]
        factor = np.float32((square / x.shape[1] + EPSILON) ** -0.5)
        for j in range(x.shape[1]):
            out[i, j] = x[i, j] * factor
    return out


@njit(cache=True, fastmath=True)
def _embed(x: np.ndarray, table: np.ndarray, features: np.ndarray) -> None:
    for i in range(len(x)):
        for feature in features[i]:
            for j in range(x.shape[1] if feature else 0):
                x[i, j] += table[feature, j]


@njit(cache=True, fastmath=True)
def _attend(
    qkv: np.ndarray, pairs: np.ndarray, parents: np.ndarray, first: int, layer: int, heads: int
) -> np.ndarray:
    """Store each row's key and value from slot `first` on, and attend along its ancestors."""
    width = qkv.shape[1] // 3
    size = width // heads
    seen = np.zeros((len(qkv), width), np.float32)
    for i in range(len(qkv)):
        for j in range(2 * width):
            pairs[first + i, layer, j] = qkv[i, width + j]
        for start in range(0, width, size):
            query, out = qkv[i, start : start + size], seen[i, start : start + size]
            slot, top, total = first + i, np.float32(-1e30), np.float32(0)
            while slot >= 0:  # a running softmax
                key, value = pairs[slot, layer, start:], pairs[slot, layer, width + start :]
                score = np.float32(0)
                for j in range(size):
                    score += query[j] * key[j]
                score *= np.float32(size**-0.5)
                shrink, weight = (
                    np.exp(np.minimum(top - score, 0)),
                    np.exp(np.minimum(score - top, 0)),
                )
                for j in range(size):
                    out[j] = out[j] * np.float32(shrink) + value[j] * np.float32(weight)
                top, total = np.maximum(top, score), np.float32(total * shrink + weight)
                slot = parents[slot]
            out /= total
    return seen


class SmallPrior(Prior):
    """Runs the weights of a `transformer.Transformer`. States of one `start` step together."""

    def __init__(self, shape: Shape, weights: Mapping[str, np.ndarray]) -> None:
        def matrix(name: str) -> np.ndarray:
            return np.ascontiguousarray(weights[f"{name}.weight"].T, np.float32)

        self.shape, self._blas = shape, ThreadpoolController().select(user_api="blas")
        self._features, self._condition, self._head = map(matrix, ["features", "condition", "head"])
        self._blocks = [
            [matrix(f"blocks.{layer}.{name}") for name in ("qkv", "mix", "up", "down")]
            for layer in range(shape.layers)
        ]

    def start(self, conditions: Sequence[TokenGame]) -> tuple[list[_State], np.ndarray]:
        cache = _Cache(
            self.shape, np.array([game.condition for game in conditions]) @ self._condition
        )
        before = [_State(cache, i, -1, game.start()) for i, game in enumerate(conditions)]
        return self._decide(before, [state.position for state in before])

    def step(
        self, states: Sequence[_State], tokens: Sequence[int]
    ) -> tuple[list[_State], np.ndarray]:
        positions = [
            state.position.play(token) for state, token in zip(states, tokens, strict=True)
        ]
        # Threads gain little on products this small, and on a busy machine lose tenfold or more.
        with self._blas.limit(limits=1) if len(states) > 1 else nullcontext():
            return self._decide(states, positions)

    def _decide(
        self, before: Sequence[_State], positions: Sequence[Position]
    ) -> tuple[list[_State], np.ndarray]:
        cache = before[0].cache
        first = cache.add([state.slot for state in before])
        x = cache.conditions[[state.game for state in before]]
        _embed(x, self._features, np.array([position.features for position in positions]))
        for layer, (qkv, mix, up, down) in enumerate(self._blocks):
            projected = _normalise(x) @ qkv
            x += (
                _attend(projected, cache.pairs, cache.parents, first, layer, self.shape.heads) @ mix
            )
            hidden = _normalise(x) @ up
            np.maximum(hidden, 0, out=hidden)
            hidden *= hidden
            x += hidden @ down
        states = [
            _State(cache, state.game, slot, position)
            for slot, (state, position) in enumerate(zip(before, positions, strict=True), first)
        ]
        return states, _normalise(x) @ self._head
