"""What every optimiser does with a ledger."""

import numpy as np

from circuit_gym.ledger import Ledger
from circuit_gym.sizing.env import START_SPREAD
from circuit_gym.sizing.problem import SizingProblem


class Cube:
    """A sizing problem as a function to maximise on the cube from -1 to 1."""

    def __init__(self, ledger: Ledger) -> None:
        assert isinstance(ledger.problem, SizingProblem)
        self.ledger, self.problem = ledger, ledger.problem
        self.size = self.problem.space.size

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        outcomes = self.ledger.evaluate(self.problem.space.designs(np.atleast_2d(positions)))
        scores = np.array([outcome.score for outcome in outcomes])
        self.ledger.report_rewards(scores.mean())
        return scores

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A place where an episode could start, so that no agent has a head start."""
        return rng.uniform(-START_SPREAD, START_SPREAD, self.size)
