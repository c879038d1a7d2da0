import json

import numpy as np
import pytest
import torch

from agents.search import MCTS, StoredPrior
from agents.search.small import Shape, SmallPrior
from agents.search.training import train
from agents.search.transformer import SmallLearner, Transformer
from agents.search.tree import Tree
from circuit_gym.errors import InputError
from circuit_gym.topology.converter import Bench, features
from circuit_gym.topology.converter.circuit import pack
from circuit_gym.topology.converter.collection import random_circuits
from circuit_gym.topology.converter.corpus import ConverterCorpus
from circuit_gym.topology.converter.dataset import Dataset
from circuit_gym.topology.converter.fm import FMGame
from circuit_gym.topology.converter.problem import ConverterProblem
from circuit_gym.topology.converter.target import Target
from tests.search.toy import search
from tests.topology.converters import random_converters

TINY = {"layers": 2, "width": 32, "hidden": 64, "attention": 16, "heads": 2}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    Dataset(folder, Bench()).add(
        random_circuits(3000, range(3, 5), Bench(), rng), "random", 3000, 20, rng
    )
    return str(folder)


def likelihood(folder, corpus):
    """The mean log probability that a stored prior gives the examples, as a planner sees it."""
    totals = []
    for game, design in map(corpus.example, range(len(corpus.weights))):
        tree = Tree(StoredPrior(str(folder)), [game], {"model_seconds": 0})
        (node,) = tree.roots
        for token in game.spell(design):
            (node,) = tree.grow([(node, token)])
        totals.append(node.log_probability)
    return np.mean(totals)


def test_cached_steps_match_torch_on_whole_sequences():
    torch.manual_seed(0)
    model = Transformer(features.LANGUAGE, Shape(**TINY))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    prior = SmallPrior(Shape(**TINY), {k: v.numpy() for k, v in model.state_dict().items()})
    converters = random_converters([16] * 8)
    games = [FMGame(Target(c.components, i / 4, 0.9), Bench()) for i, c in enumerate(converters)]
    described, _, tokens = features.replay(pack(converters))
    conditions = torch.tensor(np.array([game.condition for game in games]))
    expected = model(conditions, torch.tensor(described).long()).detach().numpy()
    states, logits = prior.start(games)
    for step in range((tokens >= 0).sum(1).min() - 1):
        assert logits == pytest.approx(expected[:, step], abs=2e-3)
        states, logits = prior.step(states, tokens[:, step].tolist())
    assert step * len(games) > 256  # the cache has had to grow


def test_training_learns_and_resumes_exactly(data, tmp_path, monkeypatch):
    corpus = ConverterCorpus(data, size=16)

    def fit(folder, report=lambda *_: None, batch=16):
        torch.manual_seed(0)
        train(SmallLearner(corpus.language, 0.02, **TINY), corpus, folder, 100, batch, 0, report)

    def interrupt(*_):
        raise KeyboardInterrupt

    fit(tmp_path / "whole")
    assert likelihood(tmp_path / "whole", corpus) > -1  # a blind guess has about -8
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("agents.search.training._CHECKPOINT_S", 0)
        fit(tmp_path / "cut", interrupt)
    assert json.loads((tmp_path / "cut" / "prior.json").read_text())["steps"] == 49
    fit(tmp_path / "cut")
    whole, cut = ((tmp_path / n / "prior.safetensors").read_bytes() for n in ("whole", "cut"))
    assert whole == cut
    with pytest.raises(InputError, match="another batch"):
        fit(tmp_path / "cut", batch=8)


def test_flan_t5_is_fine_tuned_and_searched_with(tmp_path):
    from agents.search.t5 import T5Learner

    rng = np.random.default_rng(0)
    found = random_circuits(20, range(2, 3), Bench(), rng)
    Dataset(tmp_path, Bench()).add(found, "random", 20, 20, rng)
    corpus = ConverterCorpus(str(tmp_path), size=1)
    torch.manual_seed(0)
    learner = T5Learner(corpus.language, "google/flan-t5-small", 1e-3)
    train(learner, corpus, tmp_path, 50, 1, 0, lambda *_: None)
    game, _ = corpus.example(0)
    assert likelihood(tmp_path, corpus) > -1.5  # a blind guess is one in 15 or 30: -2.7 or less
    problem = ConverterProblem(**game.target.to_json())
    assert search(MCTS(prior=StoredPrior(str(tmp_path))), problem, 5).first_success == 1


def test_a_damaged_prior_is_refused(tmp_path):
    (tmp_path / "prior.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format 2"):
        search(MCTS(prior=StoredPrior(str(tmp_path))), ConverterProblem(), 1)
