from itertools import permutations

import pytest

from agents.search import MCTS, ExplorePlus, StoredPrior, UniformPrior
from agents.search.anneal import Anneal
from circuit_gym.errors import InputError
from circuit_gym.topology.converter import Bench, structural_fault
from circuit_gym.topology.converter.pools import read_targets
from circuit_gym.topology.converter.problem import ConverterProblem
from tests.search.toy import search
from tests.topology.converters import BUCK, circuit

PARTS = ["Sa", "Sa", "Sb", "Sb", "C", "L", "L"]


class Watched(ConverterProblem):
    asked = ()

    def evaluate(self, designs):
        self.asked += tuple(designs)
        return super().evaluate(designs)


def test_explore_plus_wastes_no_simulation_and_repeats_with_its_seed():
    first, again, other = (
        search(ExplorePlus(), Watched(PARTS, 40, 0.99), 60, seed).problem.asked
        for seed in (1, 1, 2)
    )
    assert len({design.canonical() for design in first}) == 60
    assert not any(map(structural_fault, first))
    assert first == again != other


def test_explore_plus_ends_when_it_has_tried_everything():
    # Two parts span three terminals in 3 ways, in 2 orders, at 5 duties.
    ledger = search(ExplorePlus(prior=UniformPrior()), Watched(["Sa", "L"], 9, 0.9), 100)
    assert ledger.simulations == len(set(ledger.problem.asked)) == 30


def test_the_shipped_prior_knows_what_a_blind_one_does_not():
    problems = [ConverterProblem(**t.to_json()) for t in read_targets("benchmark", Bench())[::50]]

    def met(agent):
        return sum(bool(search(agent, p, 30, stop_at_spec=True).first_success) for p in problems)

    assert met(ExplorePlus()) >= 8
    assert met(MCTS(prior=UniformPrior())) <= 2


def test_a_prior_is_not_silently_used_on_another_bench(capsys):
    problem = ConverterProblem(PARTS, 0.5, 0.9, bench={"source_v": 24})
    with pytest.raises(InputError, match="source_v 100, not 24"):
        search(MCTS(), problem, 1)
    assert search(MCTS(prior=StoredPrior(any_setting=True)), problem, 1).simulations == 1
    assert "warning: the shipped prior was made on another bench" in capsys.readouterr().err


def test_anneal_finds_the_fewest_parts():
    """Two parts cannot step up, and the boost is the one circuit of three that gives this ratio."""
    agent = Anneal()
    ledger = search(agent, ConverterProblem(ratio=1.84, efficiency=0.85), 100_000)
    boosts = [circuit(f"L VIN n, {a} n GND, {b} n VOUT") for a, b in permutations(["Sa", "Sb"])]
    assert ledger.best.design in [boost.canonical() for boost in boosts]
    assert {row[3] for row in agent.table()[1:]} == {"met"}


def test_anneal_spends_its_budget_exactly_and_marks_a_miss():
    agent = Anneal()
    for budget in (1, 2, 700, 5003):
        ledger = search(agent, Watched(BUCK.components, 0.69, 0.99), budget)
        assert ledger.simulations == budget
    assert not ledger.first_success
    assert ledger.best.outcome.metrics["ratio"] == pytest.approx(0.685, abs=0.003)  # a buck
    assert len(ledger.problem.asked) < 5
    assert {row[3] for row in agent.table()[1:]} == {"MISSED"}
