"""The paper's baselines that decode without feedback from the simulator."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from agents.search.planner import Planner, game_of
from agents.search.tree import Tree, beam_search, sampler
from circuit_gym.ledger import Ledger

_BATCH = 50


class Beam(Planner):
    """Simulates the `keep` likeliest sequences that a beam finds. Width 1 is one-shot decoding."""

    width: PositiveInt = 20
    keep: PositiveInt = 1

    def run(self, ledger: Ledger, seed: int) -> None:
        tree = Tree(self.prior, [game_of(ledger.problem)], self.stats)
        for end in beam_search(tree, tree.roots[0], self.width)[: self.keep]:
            ledger.evaluate([end.position.design()])


class SampleFilter(Planner):
    """Simulates independent samples, repeats included."""

    temperature: PositiveFloat = 1.2
    top_k: PositiveInt | None = 3

    def run(self, ledger: Ledger, seed: int) -> None:
        game = game_of(ledger.problem)
        choose = sampler(np.random.default_rng(seed), self.temperature, self.top_k)
        while not ledger.finished:
            tree = Tree(self.prior, [game], self.stats)
            for end in tree.complete(tree.roots * _BATCH, choose):
                ledger.evaluate([end.position.design()])
