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
    values: Values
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
        results: list[Metrics | SimulationError] = []
        for bench in self.benches[corner]:
            try:
                results.append(bench.measure(spice, values))
            except SimulationError as error:
                results.append(error)
        return merge(results)


def merge(results: Sequence[Metrics | SimulationError]) -> Metrics | SimulationError:
    """The metrics of several benches. One that fails fails its own specs, and not the others'."""
    metrics: Metrics = {}
    error = SimulationError("no_measurement")
    for result in results:
        if isinstance(result, SimulationError):
            error = result
        else:
            metrics |= result
    return metrics or error
