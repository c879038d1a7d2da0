"""Uniform actions, in the same episodes that PPO plays."""

import numpy as np
from pydantic import PositiveInt

from agents.base import Settings
from circuit_gym.ledger import Ledger


class Random(Settings):
    envs: PositiveInt = 16

    def run(self, ledger: Ledger, seed: int) -> None:
        envs = ledger.problem.vector_env(self.envs, ledger.evaluate)
        envs.reset(seed=seed)
        envs.action_space.seed(seed + 1)
        while True:
            rewards = [envs.step(envs.action_space.sample())[1] for _ in range(8)]
            ledger.report_rewards(float(np.mean(rewards)))
