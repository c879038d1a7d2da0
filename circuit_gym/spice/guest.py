"""Many tasks, one after another, on one pool's processes."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from circuit_gym.errors import SimulationError
from circuit_gym.spice.pool import Pool


class Host:
    def __call__(self, spice: Any, item: tuple) -> Any:
        name, task, job = item
        if task:
            self._name, self._task = name, task
        if getattr(self, "_name", None) != name:
            raise SimulationError("stranger")
        return self._task(spice, job)


class Guest(Pool):
    def __init__(self, pool: Pool, task: Any) -> None:
        self._pool, self._task, self._name = pool, task, uuid4().int

    def map(self, items: Sequence[Any]) -> list[Any]:
        results = self._pool.map([(self._name, None, item) for item in items])
        again = [i for i, r in enumerate(results) if getattr(r, "name", "") == "stranger"]
        for i, r in zip(
            again, self._pool.map([(self._name, self._task, items[i]) for i in again]), strict=True
        ):
            results[i] = r
        return results
