"""A planner that spends the model's time freely, and simulations with care."""

from collections.abc import Hashable, Sequence
from typing import Generic

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from agents.search.planner import Planner, game_of
from agents.search.tree import Node, Tree, sampler
from circuit_gym.ledger import Ledger
from circuit_gym.problem import Design, Outcome
from circuit_gym.topology.game import TokenGame

_MOST_NODES = 100_000  # a larger tree is dropped, to keep a long run's memory flat
_MOST_WAITING = 20_000
_HOTTEST = 100.0  # by this temperature, samples are all but blind


class _Candidates(Generic[Design]):
    """The designs worth simulating, each with a score, and what has been simulated already."""

    def __init__(self, game: TokenGame[Design]) -> None:
        self._game = game
        self.waiting: dict[Design, float] = {}
        self.tried: set[Design] = set()
        self._families: set[Hashable] = set()
        self._lookalikes: dict[Design, None] = {}

    def offer(self, design: Design, score: float) -> None:
        if design not in self.tried and not self._game.rejects(design):
            self.waiting[design] = max(score, self.waiting.get(design, score))

    def take(self) -> Design | None:
        """The best that is not much like one simulated before."""
        while self.waiting:
            design = max(self.waiting, key=self.waiting.__getitem__)
            del self.waiting[design]
            if self._game.likeness(design) not in self._families:
                return design
            self._lookalikes[design] = None
        return None

    def leftovers(self) -> list[Design]:
        return [design for design in self._lookalikes if design not in self.tried]

    def record(self, design: Design, outcome: Outcome) -> None:
        self.tried.add(design)
        if outcome.failure is None:  # one that did not settle says little of its lookalikes
            self._families.add(self._game.likeness(design))


class ExplorePlus(Planner):
    """Rounds of many candidates and few simulations.

    Candidates are the prior's samples, and small edits of the nearest misses so far. They are
    simulated in order of their likelihood under the prior, with a `bonus` for the edits. None is
    simulated twice, nor if the game rejects it, and lookalikes of a miss come last of all.
    """

    samples: PositiveInt = 200  # in each round
    simulations: PositiveInt = 10  # in each round
    temperature: PositiveFloat = 1.0
    edited: NonNegativeInt = 1  # near misses whose edits join each round
    bonus: NonNegativeFloat = 2.0  # in nats

    def run(self, ledger: Ledger, seed: int) -> None:
        game, rng = game_of(ledger), np.random.default_rng(seed)
        candidates, tree = _Candidates(game), Tree(self.prior, [game], self.stats)
        misses: dict[Hashable, float] = {}
        temperature, share = self.temperature, 0.25  # most targets are met in a short first round
        while not ledger.finished and temperature < _HOTTEST:
            if tree.size > _MOST_NODES:
                tree = Tree(self.prior, [game], self.stats)
            starts = tree.roots * max(1, round(share * self.samples))
            for end in dict.fromkeys(tree.complete(starts, sampler(rng, temperature))):
                candidates.offer(end.position.design(), end.log_probability)
            for miss in sorted(misses, key=misses.__getitem__, reverse=True)[: self.edited]:
                del misses[miss]
                edits = [edit for edit in game.neighbours(miss) if edit not in candidates.tried]
                for edit, end in zip(
                    edits, _follow(tree, list(map(game.spell, edits))), strict=True
                ):
                    candidates.offer(edit, end.log_probability + self.bonus)
            for _ in range(max(1, round(share * self.simulations))):
                if (design := candidates.take()) is None:
                    temperature *= 1.3
                    break
                (outcome,) = ledger.evaluate([design])
                candidates.record(design, outcome)
                misses[design] = outcome.score
            share = 1.0
        for design in candidates.leftovers():
            ledger.evaluate([design])


def _follow(tree: Tree[Design], spellings: Sequence[Sequence[int]]) -> list[Node[Design]]:
    """The end of each sequence of decisions."""
    nodes = tree.roots * len(spellings)
    for step in range(max(map(len, spellings), default=0)):
        going = [i for i, tokens in enumerate(spellings) if step < len(tokens)]
        for i, node in zip(
            going, tree.grow([(nodes[i], spellings[i][step]) for i in going]), strict=True
        ):
            nodes[i] = node
    return nodes
