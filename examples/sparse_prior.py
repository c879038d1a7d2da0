"""A prior of your own. To search with it:

PYTHONPATH=examples python -m experiments.train agent=explore env=converter \
    '~agent.prior' '+agent.prior={_target_:sparse_prior.Sparse,strength:2}'
"""

from collections.abc import Sequence

import numpy as np

from agents.search import Prior
from circuit_gym.topology.game import TokenGame

Vocabulary = tuple[str, ...]


class Sparse(Prior):
    """Prefers to leave parts apart. Its only state is the game's vocabulary."""

    def __init__(self, strength: float = 1.0) -> None:
        self.strength = strength

    def start(self, conditions: Sequence[TokenGame]) -> tuple[Sequence[Vocabulary], np.ndarray]:
        return self.step([game.language.vocabulary for game in conditions], [])

    def step(
        self, states: Sequence[Vocabulary], tokens: Sequence[int]
    ) -> tuple[Sequence[Vocabulary], np.ndarray]:
        return states, self.strength * (np.array(states) == "<no edge>")
