"""A game and a prior together: the sequences met so far, each asked of the model only once."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, Generic

import numpy as np

from agents.search.prior import Prior
from circuit_gym.errors import InputError
from circuit_gym.problem import Design
from circuit_gym.topology.game import Position, TokenGame


class Node(Generic[Design]):
    """A decision, or the end of a sequence."""

    __slots__ = ("children", "choices", "log_probability", "position", "state")

    def __init__(self, position: Position[Design], log_probability: float) -> None:
        self.position = position
        self.log_probability = log_probability  # of the tokens that led here
        self.choices: dict[int, float] = {}  # each legal token's log probability, likeliest first
        self.children: dict[int, Node[Design]] = {}
        self.state: Any = None  # the prior's


class Tree(Generic[Design]):
    """`stats["model_seconds"]` grows by the time spent in the prior."""

    def __init__(
        self, prior: Prior, games: Sequence[TokenGame[Design]], stats: dict[str, float]
    ) -> None:
        self._prior, self._stats = prior, stats
        self.size = len(games)
        self.roots = [Node(game.start(), 0.0) for game in games]
        self._ask(self.roots, lambda: prior.start(games))

    def grow(self, moves: Sequence[tuple[Node[Design], int]]) -> list[Node[Design]]:
        """The node that each token leads to. All the new ones go to the prior in one batch."""
        fresh, states, tokens = [], [], []
        for node, token in moves:
            if token not in node.children:
                child = Node(node.position.play(token), node.log_probability + node.choices[token])
                node.children[token] = child
                if child.position.legal:
                    fresh.append(child)
                    states.append(node.state)
                    tokens.append(token)
        if fresh:
            self.size += len(fresh)
            self._ask(fresh, lambda: self._prior.step(states, tokens))
        return [node.children[token] for node, token in moves]

    def complete(
        self, nodes: Sequence[Node[Design]], choose: Callable[[Node[Design]], int]
    ) -> list[Node[Design]]:
        """Play on from each node to the end."""
        ends = list(nodes)
        while going := [i for i, node in enumerate(ends) if node.choices]:
            grown = self.grow([(ends[i], choose(ends[i])) for i in going])
            for i, child in zip(going, grown, strict=True):
                ends[i] = child
        return ends

    def _ask(self, nodes: Sequence[Node], ask: Callable[[], tuple[Sequence, np.ndarray]]) -> None:
        began = time.perf_counter()
        states, logits = ask()
        self._stats["model_seconds"] += time.perf_counter() - began
        for node, state, row in zip(nodes, states, np.asarray(logits).tolist(), strict=True):
            tokens = sorted(node.position.legal, key=row.__getitem__, reverse=True)
            top = row[tokens[0]]
            total = top + math.log(sum([math.exp(row[token] - top) for token in tokens]))
            if not math.isfinite(total):
                raise InputError("the prior gave NaN, or no legal token any probability")
            node.state, node.choices = state, {token: row[token] - total for token in tokens}


def likeliest(node: Node) -> int:
    return next(iter(node.choices))


def sampler(
    rng: np.random.Generator, temperature: float = 1.0, top_k: int | None = None
) -> Callable[[Node], int]:
    def choose(node: Node) -> int:
        options = list(node.choices.items())[:top_k]
        weights = [math.exp((value - options[0][1]) / temperature) for _, value in options]
        left = rng.random() * sum(weights)
        for (token, _), weight in zip(options, weights, strict=True):
            if (left := left - weight) < 0:
                return token
        return options[0][0]

    return choose


def beam_search(tree: Tree[Design], start: Node[Design], width: int) -> list[Node[Design]]:
    """The ends that a beam finds, likeliest first. It moves a token at a time, forced ones too."""
    if width == 1:
        return tree.complete([start], likeliest)
    beam = [(start, 0)]  # each with its length
    while lengths := [length for node, length in beam if node.choices]:
        now = min(lengths)
        options: list[tuple[float, Node[Design], int, int | None]] = []
        for node, length in beam:
            if node.choices and length == now:
                options += [
                    (node.log_probability + p, node, length, t) for t, p in node.choices.items()
                ]
            else:
                options.append((node.log_probability, node, length, None))
        options = sorted(options, key=lambda option: -option[0])[:width]
        tree.grow([(node, token) for _, node, _, token in options if token is not None])
        beam = [
            (node, length)
            if token is None
            else (child := node.children[token], length + 1 + len(child.position.forced))
            for _, node, length, token in options
        ]
    return [node for node, _ in beam]
