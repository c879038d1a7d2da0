"""Stable-baselines3's PPO (Schulman et al., 2017), with or without an exploration bonus."""

import json
from typing import Annotated, Any

import numpy as np
import safetensors.torch
import stable_baselines3
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from agents.base import Settings
from agents.intrinsic import Bonus, IntrinsicCallback
from agents.vector import BatchedVecEnv
from circuit_gym.ledger import Ledger

Share = Annotated[float, Field(ge=0, le=1)]


class PPO(Settings):
    bonus: Bonus | None = None
    envs: Annotated[int, Field(ge=1, le=4096)] = 16
    steps: Annotated[int, Field(ge=2, le=65536)] = 8  # for each env between updates
    batch_size: Annotated[int, Field(ge=2)] = 128
    epochs: PositiveInt = 10
    learning_rate: PositiveFloat = 1e-3
    gamma: Share = 0.5
    gae_lambda: Share = 0.5
    clip_range: PositiveFloat = 0.2
    entropy: float = 0.0
    log_std: float = -0.5
    layers: list[Annotated[int, Field(ge=1, le=8192)]] = [256, 256, 128]
    activation: str = "Tanh"
    x: dict = {}
    _model: Any = None

    def run(self, ledger: Ledger, seed: int) -> None:
        torch.set_num_threads(1)  # faster at this size, and results do not depend on core count
        envs = ledger.problem.vector_env(self.envs, ledger.evaluate)
        venv = BatchedVecEnv(envs)
        if self.x.get("norm"):
            venv = VecNormalize(
                venv, norm_obs=self.x["norm"] & 1, norm_reward=self.x["norm"] & 2, gamma=self.gamma
            )
        self._model = stable_baselines3.PPO(
            "MlpPolicy",
            venv,
            n_steps=self.steps,
            batch_size=self.batch_size,
            n_epochs=self.epochs,
            learning_rate=self.learning_rate,
            gamma=self.gamma,
            gae_lambda=self.gae_lambda,
            clip_range=self.clip_range,
            ent_coef=self.entropy,
            max_grad_norm=self.x.get("gn", 0.5),
            policy_kwargs={
                "net_arch": self.layers,
                "log_std_init": self.log_std,
                "activation_fn": getattr(torch.nn, self.activation),
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
            },
            seed=seed,
            device="cpu",
        )
        self._model.set_logger(Logger(None, []))
        intrinsic = IntrinsicCallback(self.bonus, seed) if self.bonus else None
        callbacks = [*filter(None, [intrinsic]), _ReportRewards(ledger, intrinsic)]
        callbacks[-1].decay = self.x.get("decay", 0)
        callbacks[-1].floor = self.x.get("floor", -9)
        self._model.learn(2**62, callbacks, log_interval=None)

    def files(self) -> dict[str, bytes]:
        if self._model is None:
            return {}
        policy = self._model.policy
        settings = {"format": 1, "policy": type(policy).__name__, "layers": self.layers}
        return {
            "policy.safetensors": safetensors.torch.save(policy.state_dict()),
            "policy.json": json.dumps(settings).encode(),
        }


class _ReportRewards(BaseCallback):
    def __init__(self, ledger: Ledger, intrinsic: IntrinsicCallback | None) -> None:
        super().__init__()
        self._ledger, self._intrinsic = ledger, intrinsic
        self._rewards: list[np.ndarray] = []

    def _on_step(self) -> bool:
        self._rewards.append(self.locals["rewards"].copy())
        return True

    def _on_rollout_end(self) -> None:
        intrinsic = self._intrinsic.mean_reward if self._intrinsic else 0.0
        self._ledger.report_rewards(float(np.mean(self._rewards)), intrinsic)
        self._rewards.clear()
        self.model.policy.log_std.data.sub_(
            self.decay * self.model.n_envs * self.model.n_steps / 1000
        ).clamp_(min=self.floor)
