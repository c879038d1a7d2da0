"""NovelD (Zhang et al., 2021): reward steps from the familiar to the new."""

from collections import OrderedDict

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from agents.intrinsic.bonus import Transitions
from agents.intrinsic.rnd import RND

REMEMBERED = 100_000  # visits; far more than the episodes in progress hold


class NovelD(RND):
    """max(n(s') − α n(s), 0) on an episode's first visit to s', where n is RND's novelty."""

    alpha: NonNegativeFloat = 0.5
    cell: PositiveFloat = 0.1  # states that round to the same multiple of this are one state

    def build(self, state_size: int, action_size: int) -> dict[str, nn.Module]:
        self._visited: OrderedDict[tuple[int, bytes], None] = OrderedDict()
        return super().build(state_size, action_size)

    def score(self, batch: Transitions) -> Tensor:
        after, before = self.novelty(torch.cat([batch.next_state, batch.state])).sqrt().chunk(2)
        cells = [row.tobytes() for row in (batch.next_state / self.cell).round().int().numpy()]
        first = []
        for visit in zip(batch.episode.tolist(), cells, strict=True):
            first.append(visit not in self._visited)
            self._visited[visit] = None
        while len(self._visited) > REMEMBERED:
            self._visited.popitem(last=False)
        return (after - self.alpha * before).clamp(min=0) * torch.tensor(first)
