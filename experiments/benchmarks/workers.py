"""Two workers on two cores beside one worker on one, by the wall clock."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from circuit_gym.sizing.problem import SizingProblem
from experiments.benchmarks import envs
from experiments.benchmarks.timing import EXAMPLES, Row, Tables, Timer, number, times


def _vector_step(case: envs.Case, width: int, timer: Timer, workers: int) -> float:
    with closing(envs.VectorDriver(case, width, workers=workers)) as driver:
        driver.reset(timer.seed)
        return envs.play(timer, driver, timer.count(6400))


def _batch(circuit: str | Path, count: int, timer: Timer, workers: int) -> float:
    with SizingProblem(circuit, workers) as problem:
        designs = timer.designs(problem, timer.count(count))
        problem.evaluate(designs[:1] * 2 * workers)  # starts the workers, and loads their decks
        return len(designs) / timer.seconds(problem.evaluate, designs)


WORK: dict[str, Callable[[Timer, int], float]] = {
    **{
        f"`{case.name.partition('/')[2]}`, `make_vec` of {width}": partial(
            _vector_step, case, width
        )
        for case in envs.OP_AMPS[::2]
        for width in (envs.VECTOR, 4 * envs.VECTOR)
    },
    "`two_stage`, one batch": partial(_batch, "two_stage", 4000),
    "`ldo`, one batch": partial(_batch, EXAMPLES / "ldo" / "ldo.yaml", 200),
}


def tables(timer: Timer) -> Tables:
    rows = (_row(replace(timer, cpu=False), name) for name in WORK if timer.match in name)
    yield "workers", ("work", "one worker, designs a second", "two", "ratio"), rows


def _row(timer: Timer, name: str) -> Row:
    rates = []
    for count in (1, 2):
        timer.pin(count)
        rates.append(WORK[name](timer, count))
    return name, *map(number, rates), times(rates[1] / rates[0])
