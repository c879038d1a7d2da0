"""The converter's exact solver beside NGSpice's transient, on the same circuits."""

from contextlib import closing

import numpy as np

from circuit_gym.topology.converter import Bench, Converter, ExactSimulator, NgspiceSimulator
from circuit_gym.topology.converter.collection import random_circuits
from experiments.benchmarks.timing import Row, Tables, Timer, number, times


def tables(timer: Timer) -> Tables:
    heading = "NGSpice, s", "exact in a batch, µs", "ratio", "one call, µs", "ratio"
    rows = (_solver(timer, size) for size in (4, 7, 10, 16) if timer.match in str(size))
    yield "converter", ("parts", *heading, "largest difference"), rows


def _working(timer: Timer, size: int, count: int) -> list[Converter]:
    """Random ones that are at least 50% efficient. One that fails the checks takes no solving."""
    found = random_circuits(30 * count + 1000, range(size, size + 1), Bench(), timer.rng())
    return list(map(Converter.unpack, found.rows[found.efficiency >= 0.5][:count]))


def _solver(timer: Timer, size: int) -> Row:
    """A circuit that NGSpice does not finish is left out, rather than counted against it."""
    count, exact, converters, spent, errors = timer.count(2), ExactSimulator(), [], 0.0, []
    with closing(NgspiceSimulator(time_limit_s=20)) as ngspice:
        ngspice.simulate(_working(timer, 3, 1)[0])  # starts the worker
        for converter in _working(timer, size, 10 * count):
            started = timer.now()
            result = ngspice.simulate(converter)
            if result.valid:
                spent += timer.now() - started
                converters.append(converter)
                errors.append(np.abs(np.array(result[:2]) - exact.simulate(converter)[:2]).max())
            if len(converters) == count:
                break
    many, base = converters * (20_000 // count), spent / len(converters)
    exact.simulate_batch(many)
    ways = timer.seconds(exact.simulate_batch, many), timer.seconds(list, map(exact.simulate, many))
    cells = [c for s in ways for c in (number(1e6 * s / len(many)), times(base * len(many) / s))]
    return str(size), number(base), *cells, f"{max(errors):.0e}"
