"""The converter's exact solver beside NGSpice's transient, on the same circuits and on one core."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np

from circuit_gym.topology.converter import Bench, Converter, ExactSimulator, NgspiceSimulator
from circuit_gym.topology.converter.collection import random_circuits

# Runs `simulate`, then prints its peak memory. A child of this process would inherit this one's.
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def tables(scale: float) -> Iterator[list[tuple[str, ...]]]:
    rows: list[tuple[str, ...]] = [
        ("parts", "way", "µs a circuit", "× NGSpice", "largest difference")
    ]
    for size in (4, 7, 10, 16):
        rows += _solver(size, max(1, round(3 * scale)))
    yield rows
    yield [
        ("simulate, 10 parts", "lines/s with start-up", "peak MB"),
        *(_simulate(max(1, round(lines * scale))) for lines in (1, 50_000, 500_000)),
    ]
    yield [("Converter-v0, 10 parts", "random episodes/s"), *map(_episodes, (False, True))]


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _working(size: int, count: int) -> list[Converter]:
    """Random ones that are at least 50% efficient. One that fails the checks takes no solving."""
    found = random_circuits(
        30 * count + 1000, range(size, size + 1), Bench(), np.random.default_rng(0)
    )
    return list(map(Converter.unpack, found.rows[found.efficiency >= 0.5][:count]))


def _solver(size: int, count: int) -> list[tuple[str, ...]]:
    """A circuit that NGSpice does not finish is left out, rather than counted against it."""
    exact, converters, spent, errors = ExactSimulator(), [], 0.0, []
    with closing(NgspiceSimulator(time_limit_s=20)) as ngspice:
        ngspice.simulate(_working(3, 1)[0])  # starts the worker
        for converter in _working(size, 10 * count):
            started = time.perf_counter()
            result = ngspice.simulate(converter)
            if result.valid:
                spent += time.perf_counter() - started
                converters.append(converter)
                errors.append(np.abs(np.array(result[:2]) - exact.simulate(converter)[:2]).max())
            if len(converters) == count:
                break
    many = converters * (20_000 // count)
    exact.simulate_batch(many)
    base = spent / len(converters)
    ways = {
        "exact, in a batch": _seconds(lambda: exact.simulate_batch(many)) / len(many),
        "exact, one call each": _seconds(lambda: list(map(exact.simulate, many))) / len(many),
    }
    first: tuple[str, ...] = (str(size), "NGSpice", f"{1e6 * base:,.0f}", "1", "")
    return [first] + [
        (str(size), way, f"{1e6 * each:,.1f}", f"{base / each:,.0f}", f"{max(errors):.0e}")
        for way, each in ways.items()
    ]


def _simulate(lines: int) -> tuple[str, ...]:
    texts = [json.dumps(converter.to_json()) + "\n" for converter in _working(10, 1000)]
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "in.jsonl").open("w") as file:
            file.writelines(texts[i % len(texts)] for i in range(lines))
        command = [sys.executable, "-m", "experiments.simulate", "env=converter"]
        command += [f"{way}put='{folder}/{way}.jsonl'" for way in ("in", "out")]
        started = time.perf_counter()
        peak = int(subprocess.check_output([sys.executable, "-c", _MEASURED, *command]))
        seconds = time.perf_counter() - started
    return f"{lines:,} in {seconds:.1f} s", f"{lines / seconds:,.0f}", f"{peak / _PER_MB:.0f}"


def _episodes(every_token: bool) -> tuple[str, ...]:
    parts = ["Sa", "Sb", "C", "L", "Sa", "Sb", "C", "L", "Sa", "Sb"]
    env = gymnasium.make(
        "CircuitGym/Converter-v0",
        components=parts,
        ratio=2,
        efficiency=0.9,
        every_token=every_token,
    )
    rng, masks = np.random.default_rng(0), env.get_wrapper_attr("action_masks")

    def play(episodes: int) -> None:
        for _ in range(episodes):
            env.reset()
            ended = False
            while not ended:
                (legal,) = masks().nonzero()
                ended = env.step(legal[int(rng.random() * len(legal))])[2]

    play(1)
    return (
        "every token" if every_token else "decisions only",
        f"{1000 / _seconds(lambda: play(1000)):,.0f}",
    )
