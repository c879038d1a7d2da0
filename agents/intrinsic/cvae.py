"""The error in reconstructing the next state, by a CVAE conditioned on the next action."""

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from agents.intrinsic.bonus import Bonus, Transitions, mlp


class CVAE(Bonus):
    """‖s' − g(f(s', a'), a')‖, with encoder f and decoder g."""

    latent: PositiveInt = 8
    beta: NonNegativeFloat = 0.001  # the weight of the KL term

    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        return {
            "encoder": mlp(state_size + action_size, 2 * self.latent),
            "decoder": mlp(self.latent + action_size, state_size),
        }

    def score(self, batch: Transitions) -> Tensor:
        mean, _ = self._encode(batch)
        return self._error(batch, mean).norm(dim=1)

    def loss(self, batch: Transitions) -> Tensor:
        mean, log_variance = self._encode(batch)
        latent = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        kl = (mean.square() + log_variance.exp() - 1 - log_variance).sum(1) / 2
        return (self._error(batch, latent).square().sum(1) + self.beta * kl).mean()

    def _encode(self, batch: Transitions) -> tuple[Tensor, Tensor]:
        both = self.nets["encoder"](torch.cat([batch.next_state, batch.next_action], 1))
        return both[:, : self.latent], both[:, self.latent :].clamp(-20, 10)

    def _error(self, batch: Transitions, latent: Tensor) -> Tensor:
        return batch.next_state - self.nets["decoder"](torch.cat([latent, batch.next_action], 1))
