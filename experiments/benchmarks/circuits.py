"""The example circuits beside a process per design, and what corners and a datasheet cost."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import yaml

from circuit_gym.errors import InputError
from circuit_gym.sizing.corner_ledger import AtCorner
from circuit_gym.sizing.delivery import deliver
from circuit_gym.sizing.own_bench import OwnBench
from circuit_gym.sizing.problem import SizingProblem
from circuit_gym.sizing.scripts import SWEEP
from circuit_gym.sizing.simulator import Question
from circuit_gym.sizing.space import Values
from experiments.benchmarks.baselines import process_per_design

EXAMPLES = Path(__file__).parents[2] / "examples"


def tables(scale: float) -> Iterator[list[tuple[str, ...]]]:
    if not EXAMPLES.is_dir():
        raise InputError("this benchmark needs the examples, which a clone has")
    count = max(10, round(400 * scale))
    rows: list[tuple[str, ...]] = [("example", "designs/s", "process per design", "× process")]
    for name in ["ota/ota", "filter/filter", *["sky130/opamp"] * ("SKY130_MODELS" in os.environ)]:
        with SizingProblem(EXAMPLES / f"{name}.yaml") as problem:
            designs, bench = _designs(problem, count), problem.benches[0][0]
            ours = _rate(problem, designs)
            texts = problem.ask([Question("verification", design) for design in designs[::20]])
            commands = bench.script if isinstance(bench, OwnBench) else [f"ac dec 5 {SWEEP}"]
            theirs = process_per_design([text for text, _ in texts], commands)
        rows.append((name, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:.1f}"))
        if name.startswith("sky130"):  # as designers run it, where the row above has our pruning
            library = f".lib {os.environ['SKY130_MODELS']}/sky130.lib.spice tt"
            own = "".join(texts[0][0].partition(".subckt opamp ")[1:])
            theirs = process_per_design([f"{library}\n{own}"], commands)
            rows.append(
                ("with the whole library", f"{ours:,.0f}", f"{theirs:.2f}", f"{ours / theirs:.0f}")
            )
    yield rows
    yield _corners(EXAMPLES / "corners" / "miller.yaml", count)


def _corners(path: Path, count: int) -> list[tuple[str, ...]]:
    file = yaml.safe_load(path.read_bytes())
    file |= {"netlist": str(path.with_name(file["netlist"])), "corners": {}}
    with tempfile.TemporaryDirectory() as folder, SizingProblem(path) as problem:
        Path(folder, "plain.yaml").write_text(yaml.safe_dump(file, sort_keys=False))
        designs = _designs(problem, count)
        with SizingProblem(Path(folder, "plain.yaml")) as plain:
            none = _rate(plain, designs)
        one = _rate(problem, [AtCorner(design, 0) for design in designs])
        mixed = _rate(problem, [AtCorner(design, n % 45) for n, design in enumerate(designs)] * 3)
        started = time.perf_counter()
        from experiments.datasheet import datasheet

        progress = [{"simulation": 1, "score": -1.0, "metrics": {}}]
        datasheet(problem, deliver(problem, designs[0]), "", progress, 1)
    return [
        ("45-corner example", ""),
        ("simulations/s with no corners", f"{none:,.0f}"),
        ("at one corner", f"{one:,.0f}"),
        ("at each corner in turn", f"{mixed:,.0f}"),
        (
            "seconds to confirm a design and draw its datasheet",
            f"{time.perf_counter() - started:.1f}",
        ),
    ]


def _designs(problem: SizingProblem, count: int) -> list[Values]:
    return problem.space.designs(
        np.random.default_rng(0).uniform(-0.5, 0.5, (count, problem.space.size))
    )


def _rate(problem: SizingProblem, designs: Sequence[Values | AtCorner]) -> float:
    problem.evaluate(designs[:45])  # starts the worker and loads the decks
    started = time.perf_counter()
    for design in designs:
        problem.evaluate([design])
    return len(designs) / (time.perf_counter() - started)
