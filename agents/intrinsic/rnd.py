"""Random network distillation (Burda et al., 2019)."""

import torch
from pydantic import PositiveInt
from stable_baselines3.common.running_mean_std import RunningMeanStd
from torch import Tensor, nn

from agents.intrinsic.bonus import Bonus, Transitions, mlp


class RND(Bonus):
    """‖predictor(s') − target(s')‖², where the target is random and fixed, and s' standardised."""

    embedding: PositiveInt = 16

    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        self._inputs = RunningMeanStd(shape=(state_size,))
        return {
            "target": mlp(state_size, self.embedding).requires_grad_(False),
            "predictor": mlp(state_size, self.embedding),
        }

    def score(self, batch: Transitions) -> Tensor:
        return self.novelty(batch.next_state)

    def loss(self, batch: Transitions) -> Tensor:
        return self.novelty(batch.next_state).mean()

    def observe(self, batch: Transitions) -> None:
        self._inputs.update(batch.next_state.numpy())

    def novelty(self, state: Tensor) -> Tensor:
        standard = (state.numpy() - self._inputs.mean) / (self._inputs.var + 1e-8) ** 0.5
        inputs = torch.from_numpy(standard).float().clamp(-5, 5)
        return (self.nets["predictor"](inputs) - self.nets["target"](inputs)).square().mean(1)
