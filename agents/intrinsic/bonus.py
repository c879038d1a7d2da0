"""The interface of an exploration bonus, and all that the bonuses share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal, NamedTuple, Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from agents.base import Settings

HIDDEN = 112  # the width of every bonus's two hidden layers
MEMORY = 256  # transitions over which a bonus's scale is averaged


class Transitions(NamedTuple):
    """Steps in time order, a row each. Actions are as the env applied them."""

    state: Tensor
    action: Tensor
    next_state: Tensor
    next_action: Tensor
    episode: Tensor  # a number that only the steps of one episode share


def mlp(inputs: int, outputs: int) -> nn.Module:
    layers = [nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(HIDDEN, outputs))


class Bonus(Settings, ABC):
    """Scores transitions by how new they are, and learns from them.

    A subclass writes `build` and `score`, and `loss` if that is not the mean squared score.
    """

    weight: Annotated[float, Field(ge=0)] = 0.3  # rewards lie between 0 and this
    half_life: PositiveFloat | None = None  # transitions after which the weight has halved
    # In a sizing env the parameters are the first values observed, one for each action.
    sees: Literal["observation", "parameters"] = "observation"
    learning_rate: PositiveFloat = 1e-3
    epochs: PositiveInt = 4

    @abstractmethod
    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        """The networks, which are then at hand as `self.nets`."""

    @abstractmethod
    def score(self, batch: Transitions) -> Tensor:
        """A number for each transition, on any scale: the newer, the larger."""

    def loss(self, batch: Transitions) -> Tensor:
        return self.score(batch).square().mean()

    @property
    def nets(self) -> nn.ModuleDict:
        return self._nets

    def setup(self, state_size: int, action_size: int, seed: int = 0) -> Self:
        """Start afresh. The wrapper and the callback call this."""
        self._width = min(state_size, action_size) if self.sees == "parameters" else state_size
        self._random_state = torch.Generator().manual_seed(seed ^ 0x5EED).get_state()
        with self.own_randomness():
            self._nets = nn.ModuleDict(self.build(self._width, action_size))
        trained = [tensor for tensor in self._nets.parameters() if tensor.requires_grad]
        self._optimiser = (
            torch.optim.Adam(trained, self.learning_rate, fused=True) if trained else None
        )
        self._count, self._mean, self._square = 0, 0.0, 0.0
        return self

    def reward(self, batch: Transitions) -> Tensor:
        """Scores as rewards: standardised against recent ones, then squashed into 0..weight."""
        with torch.no_grad(), self.own_randomness():
            scores = self.score(self._seen(batch)).double()
        self._count += len(scores)
        share = min(1.0, len(scores) / min(self._count, MEMORY))
        self._mean += share * (scores.mean().item() - self._mean)
        self._square += share * (scores.square().mean().item() - self._square)
        deviation = max(self._square - self._mean**2, 1e-16) ** 0.5
        weight = self.weight * 0.5 ** (self._count / self.half_life if self.half_life else 0)
        return weight * torch.sigmoid((scores - self._mean) / deviation).float()

    def learn(self, batch: Transitions) -> None:
        batch = self._seen(batch)
        with torch.enable_grad(), self.own_randomness():
            self.observe(batch)
            if self._optimiser is None:
                return
            for _ in range(self.epochs):
                self._optimiser.zero_grad()
                self.loss(batch).backward()
                self._optimiser.step()

    def observe(self, batch: Transitions) -> None:
        """Update whatever is not learnt by gradient. Called once for each batch."""

    @contextmanager
    def own_randomness(self) -> Iterator[None]:
        """Draw from this bonus's random stream, and leave the agent's where it was."""
        theirs = torch.get_rng_state()
        torch.set_rng_state(self._random_state)
        try:
            yield
        finally:
            self._random_state = torch.get_rng_state()
            torch.set_rng_state(theirs)

    def _seen(self, batch: Transitions) -> Transitions:
        seen = slice(self._width)
        return batch._replace(state=batch.state[:, seen], next_state=batch.next_state[:, seen])
