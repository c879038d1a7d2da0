"""A game and a prior small enough to search on paper."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from agents.search import Prior
from circuit_gym.ledger import Finished, Ledger
from circuit_gym.problem import Outcome
from circuit_gym.topology.game import TokenProblem

LETTERS = "abcd."

# A sequence is a letter of four, then a forced dot, then a or b.
PROBABILITIES = {
    "": {"a": 0.5, "b": 0.3, "c": 0.15, "d": 0.05},
    "a.": {"a": 0.55, "b": 0.45},
    "b.": {"a": 0.005, "b": 0.995},
    "c.": {"a": 0.8, "b": 0.2},
    "d.": {"a": 0.5, "b": 0.5},
}
SCORES = {"a.a": 0.2, "a.b": 0.6, "b.b": 0.4, "c.a": 0.9, "d.a": 1.0}


@dataclass(frozen=True)
class Spot:
    text: str = ""

    @property
    def legal(self):
        return tuple(map(LETTERS.index, PROBABILITIES.get(self.text, "")))

    @property
    def forced(self):
        return (LETTERS.index("."),) * self.text.endswith(".")

    def play(self, token):
        return Spot(self.text + LETTERS[token] + ("" if self.text else "."))

    def design(self):
        return self.text


class Game:
    start = Spot


class TablePrior(Prior):
    def start(self, conditions):
        return self._answer([game.start() for game in conditions])

    def step(self, states, tokens):
        return self._answer([spot.play(token) for spot, token in zip(states, tokens, strict=True)])

    def _answer(self, spots):
        """Illegal tokens get the most weight, which the planner must mask."""
        return spots, np.log([[PROBABILITIES[s.text].get(t, 7) for t in LETTERS] for s in spots])


class ToyProblem(TokenProblem):
    to_row = from_row = parse = describe = deliver = summary = fingerprint = None
    game = Game

    def __init__(self):
        self.asked = []

    def evaluate(self, designs):
        self.asked += designs
        return [Outcome(SCORES.get(design, 0.0)) for design in designs]


def search(agent, problem, budget, seed=0, **options):
    ledger = Ledger(problem, budget, **options)
    with suppress(Finished):
        agent.run(ledger, seed)
    return ledger
