"""Whole trees, worked out on paper. A branch is (tokens, visits, total reward, children)."""

from collections import Counter

import pytest

from agents.search import MCTS, Beam, SampleFilter
from tests.search.toy import LETTERS, TablePrior, ToyProblem, search


def drawn(branch):
    tokens = "".join(LETTERS[token] for token in branch.tokens)
    return tokens, branch.visits, round(branch.total, 6), [drawn(c) for c in branch.children]


def run(kind, budget, **settings):
    agent = kind(prior=TablePrior(), **settings)
    return agent, search(agent, ToyProblem(), budget).problem.asked


def test_explore():
    # 1: the root takes its top three children, and completes greedily to a.a.
    # 2 to 4: the unvisited a, b and c. Each skips its dot, and b skips its 0.995 too.
    # 5: √ln4 = 1.177, so a has 0.2 + 4·0.5·1.177 = 2.55, b 1.81 and c 1.61.
    # 6: a has 0.2 + 2·√(ln5 / 2) = 1.99, b 0.4 + 1.2·√ln5 = 1.92 and c 1.66.
    # 7: a has 0.33 + 2·√(ln6 / 3) = 1.88, b 2.01 and c 1.70. b is a whole sequence, and repeats.
    agent, asked = run(MCTS, 7)
    assert asked == ["a.a", "a.a", "b.b", "c.a", "a.a", "a.b", "b.b"]
    assert drawn(agent.root) == (
        *("", 7, 2.9),
        [
            ("a.", 3, 1.0, [("a", 1, 0.2, []), ("b", 1, 0.6, [])]),
            ("b.b", 2, 0.8, []),
            ("c.", 1, 0.9, [("a", 0, 0, []), ("b", 0, 0, [])]),
        ],
    )
    assert (agent.stats["tokens_skipped"], agent.stats["tokens_expanded"]) == (4, 3)


def test_without_p_filtering_a_forced_token_costs_a_rollout():
    # The same scores choose as above, but each dot is now a branch of its own.
    agent, asked = run(MCTS, 6, p=None)
    assert asked == ["a.a", "a.a", "b.b", "c.a", "a.a", "a.a"]
    assert drawn(agent.root) == (
        *("", 6, 2.1),
        [
            ("a", 3, 0.6, [(".", 2, 0.4, [("a", 1, 0.2, []), ("b", 0, 0, [])])]),
            ("b", 1, 0.4, [(".", 0, 0, [])]),
            ("c", 1, 0.9, [(".", 0, 0, [])]),
        ],
    )


def test_plain_ucb_ignores_the_prior():
    # 5: all have one visit, so the best mean wins. 6: b has 0.4 + 4·√ln5 = 5.47, and c 4.49.
    agent, asked = run(MCTS, 6, p=None, guided=False)
    assert asked == ["a.a", "a.a", "b.b", "c.a", "c.a", "b.b"]
    assert [child.visits for child in agent.root.children] == [1, 2, 2]


def test_a_beam_finds_the_likeliest_sequence_where_greed_does_not():
    assert run(Beam, 9, width=1)[1] == ["a.a"]  # 0.275
    assert run(Beam, 9)[1] == ["b.b"]  # 0.2985
    assert run(Beam, 9, width=2, keep=9)[1] == ["b.b", "a.a"]


def test_sampling_is_tempered_and_cut_to_the_top_three():
    counts = Counter(text[0] for text in run(SampleFilter, 6000)[1])
    weights = {letter: p ** (1 / 1.2) for letter, p in {"a": 0.5, "b": 0.3, "c": 0.15}.items()}
    expected = {letter: 6000 * weight / sum(weights.values()) for letter, weight in weights.items()}
    assert counts == pytest.approx(expected, rel=0.07)
