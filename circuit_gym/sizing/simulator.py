"""The task that a sizing problem's worker processes run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from circuit_gym.errors import SimulationError
from circuit_gym.sizing.bench import Bench, Metrics
from circuit_gym.sizing.space import Values

if TYPE_CHECKING:
    from circuit_gym.spice.session import Session


class Question(NamedTuple):
    """A call of a bench's method, for checks and reports rather than for the search."""

    method: str
    values: Values | None
    corner: int = 0
    bench: int = 0
    arguments: tuple = ()


class Simulator:
    def __init__(self, benches: Sequence[Sequence[Bench]]) -> None:
        self.benches = benches  # by corner

    def __call__(self, spice: "Session", job: Question | tuple[Values, int]) -> Any:
        if isinstance(job, Question):
            method = getattr(self.benches[job.corner][job.bench], job.method)
            return method(spice, job.values, *job.arguments)
        values, corner = job
        metrics: Metrics = {}
        errors = []
        for bench in self.benches[corner]:
            try:
                metrics |= bench.measure(spice, values)
            except SimulationError as error:  # it fails its own specs, and not the others'
                errors.append(error)
        if not metrics:
            raise errors[0] if errors else SimulationError("no_measurement")
        return metrics
