import subprocess
import sys

from tests.helpers import EXAMPLES, train


def output(name, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / name, *arguments], text=True)


def test_sac_with_a_bonus():
    assert output("sac_with_bonus.py", "150").startswith("5 episodes")


def test_a_bonus_from_outside_the_package(tmp_path, monkeypatch):
    assert 0 < float(output("plain_loop.py").split()[-1]) < 1
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES))
    assert (
        train(tmp_path, "agent=ppo_rnd", "agent.bonus._target_=plain_loop.Distance", "budget=150")[
            "simulations"
        ]
        == 150
    )
