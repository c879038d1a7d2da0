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

from circuit_gym.topology.converter import Converter, ExactSimulator, NgspiceSimulator
from circuit_gym.topology.converter.sampling import random_rows

# Runs `simulate`, then prints its peak memory. A child of this process would inherit this one's.
_MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_QUICK = Converter([("L", "VIN", "VOUT"), ("C", "VOUT", "GND")], 0.5)
_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def tables(scale: float) -> Iterator[list[tuple[str, ...]]]:
    rows: list[tuple[str, ...]] = [("parts", "way", "µs a circuit", "× NGSpice", "largest difference")]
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


def _valid(size: int, count: int) -> list[Converter]:
    """Valid ones only, since a circuit that fails the structural checks takes no solving."""
    rows = random_rows(np.full(20 * count + 100, size), np.random.default_rng(size))
    converters = list(map(Converter.unpack, rows))
    results = ExactSimulator().simulate_batch(converters)
    return [c for c, result in zip(converters, results, strict=True) if result.valid][:count]


def _solver(size: int, count: int) -> list[tuple[str, ...]]:
    converters, exact = _valid(size, count), ExactSimulator()
    with closing(NgspiceSimulator()) as ngspice:
        ngspice.simulate(_QUICK)  # starts the worker
        started = time.perf_counter()
        results = ngspice.simulate_batch(converters)
        base = (time.perf_counter() - started) / count
    figures = np.array([r[:2] for r in results + exact.simulate_batch(converters)], float)
    difference = f"{np.abs(figures[:count] - figures[count:]).max():.0e}"
    many = converters * (20_000 // count)
    ways = {
        "NGSpice": base,
        "exact, in a batch": _seconds(lambda: exact.simulate_batch(many)) / len(many),
        "exact, one call each": _seconds(lambda: list(map(exact.simulate, many))) / len(many),
    }
    return [
        (str(size), way, f"{1e6 * each:,.1f}", f"{base / each:,.0f}", difference * (each != base))
        for way, each in ways.items()
    ]


def _simulate(lines: int) -> tuple[str, ...]:
    texts = [json.dumps(converter.to_json()) + "\n" for converter in _valid(10, 1000)]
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
        "CircuitGym/Converter-v0", components=parts, ratio=2, efficiency=0.9, every_token=every_token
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
    return "every token" if every_token else "decisions only", f"{1000 / _seconds(lambda: play(1000)):,.0f}"
