"""The intrinsic curiosity module (Pathak et al., 2017)."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from agents.intrinsic.bonus import Bonus, Transitions, mlp


class ICM(Bonus):
    """‖φ(s') − f(φ(s), a)‖², in features φ that are learnt by guessing the action."""

    embedding: PositiveInt = 16
    beta: Annotated[float, Field(ge=0, le=1)] = 0.2  # the forward model's share of the loss

    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        return {
            "encoder": mlp(state_size, self.embedding),
            "inverse_model": mlp(2 * self.embedding, action_size),
            "forward_model": mlp(self.embedding + action_size, self.embedding),
        }

    def score(self, batch: Transitions) -> Tensor:
        return self._surprise(*self._encode(batch), batch.action)

    def loss(self, batch: Transitions) -> Tensor:
        before, after = self._encode(batch)
        guess = self.nets["inverse_model"](torch.cat([before, after], 1))
        inverse = (guess - batch.action).square().mean()
        forward = self._surprise(before.detach(), after.detach(), batch.action).mean()
        return (1 - self.beta) * inverse + self.beta * forward

    def _encode(self, batch: Transitions) -> tuple[Tensor, Tensor]:
        return self.nets["encoder"](torch.cat([batch.state, batch.next_state])).chunk(2)

    def _surprise(self, before: Tensor, after: Tensor, action: Tensor) -> Tensor:
        expected = self.nets["forward_model"](torch.cat([before, action], 1))
        return (after - expected).square().mean(1)
