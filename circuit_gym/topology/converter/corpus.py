"""A collected data set, as examples for a prior to learn from."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from circuit_gym.errors import InputError
from circuit_gym.topology.converter import dataset, features
from circuit_gym.topology.converter.bench import Bench
from circuit_gym.topology.converter.circuit import COUNT, KINDS, MAX_PARTS, PARTS, Converter
from circuit_gym.topology.converter.dataset import EFFICIENT, Samples, totals
from circuit_gym.topology.converter.fm import FMGame
from circuit_gym.topology.converter.target import TOLERANCE, Target
from circuit_gym.topology.game import Decisions

_USUAL_RATIOS = (-2.2, 3.2)
_INEFFICIENT_SHARE = 0.06


def _weights(samples: Samples, at_random: np.ndarray) -> np.ndarray:
    """Mostly efficient circuits, larger ones more often, and ratios nearly evenly.

    Within a band of ratios a cell counts for as many circuits as chance found in it. Search finds
    many more in the remote cells, which teach those cells well but do not make them matter more.
    """
    cells, sizes = samples.cells(), samples.rows[:, COUNT].astype(np.int64)
    efficient = samples.efficiency >= EFFICIENT
    ratio = samples.ratio.clip(*_USUAL_RATIOS)
    weights = (totals(cells, at_random) + 0.1) / totals(cells)
    band = totals((np.floor(ratio / 0.2) * 32 + sizes) * 2 + efficient, weights)
    weights *= np.minimum(1, band / 20) * band**-0.9 * np.where(ratio == samples.ratio, 1, 0.3)
    weights *= (sizes - 1) ** 2 / totals(sizes * 2 + efficient, weights)
    weights *= np.where(efficient, 1 - _INEFFICIENT_SHARE, _INEFFICIENT_SHARE)
    return weights / weights.sum()


class ConverterCorpus:
    """The circuits in the folder `data`, or `size` of them. They must be from `bench`."""

    language = features.LANGUAGE

    def __init__(
        self, data: str, bench: Bench | Mapping[str, Any] | None = None, size: int | None = None
    ) -> None:
        self.bench = Bench.of(bench)
        self.setting: Mapping[str, Any] = {"bench": asdict(self.bench)}
        self.samples, notes = dataset.read(Path(data), self.bench)
        if not len(self.samples):
            raise InputError(f"{data} holds no circuits. Make some with experiments.collect.")
        at_random = np.repeat([n["source"] == "random" for n in notes], [n["kept"] for n in notes])
        self.weights = _weights(self.samples, at_random)
        if size is not None:
            if not 1 <= size <= len(self.samples):
                raise InputError(
                    f"size must be from 1 to the {len(self.samples)} circuits in {data}"
                )
            rng = np.random.default_rng(0)
            self.samples = self.samples[rng.choice(len(self.samples), size, False, self.weights)]
            self.weights = np.full(size, 1 / size)

    def example(self, index: int) -> tuple[FMGame, Converter]:
        design = Converter.unpack(self.samples.rows[index])
        figures = self.samples.ratio[index], self.samples.efficiency[index]
        return FMGame(Target(design.components, *figures), self.bench), design

    def decisions(self, indices: np.ndarray, rng: np.random.Generator) -> Decisions:
        """Each circuit answers a goal drawn from those that it would meet with room to spare."""
        batch = self.samples[indices]
        present = np.arange(MAX_PARTS) < batch.rows[:, COUNT, None]
        kinds = batch.rows[:, PARTS::3, None] == np.arange(len(KINDS))
        ratio, efficiency = rng.uniform(-0.6 * TOLERANCE, 0.6 * TOLERANCE, (2, len(batch)))
        conditions = features.conditions(
            (kinds & present[:, :, None]).sum(1), batch.ratio + ratio, batch.efficiency + efficiency
        )
        described, masks, tokens = features.replay(batch.rows)
        legal = masks[:, :, None] >> np.arange(len(self.language.vocabulary)) & 1 == 1
        return Decisions(conditions, described, legal, tokens)
