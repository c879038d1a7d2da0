"""Mistakes that are better found before a long run than after it."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from circuit_gym.errors import InputError, SimulationError, suggest
from circuit_gym.sizing.amplifier import METRICS, ON_REQUEST, AmplifierBench
from circuit_gym.sizing.bench import Bench
from circuit_gym.sizing.own_bench import OwnBench
from circuit_gym.sizing.simulator import Question
from circuit_gym.sizing.space import Values
from circuit_gym.spice.flatten import Tuned
from circuit_gym.spice.numbers import format_number

if TYPE_CHECKING:
    from circuit_gym.sizing.problem import SizingProblem

SIZES_M = (5e-9, 1.0)  # of any real transistor


def before_simulating(problem: "SizingProblem") -> None:
    """What the text alone shows."""
    circuit, space = problem.circuit, problem.space
    taken = {*problem.metric_names, "simulation", "corner", "fom", "success", "failure"}
    for name in space.names:
        if name.lower() in taken:
            raise circuit.error(
                ["parameters", name],
                "history.csv has a column of that name already: give the parameter another, and use sets",
            )
    for name in problem.wanted:
        prefix = name.rpartition(".")[0]
        if (
            (circuit.benches or circuit.amplifier)
            and prefix not in circuit.benches
            and name not in (METRICS + ON_REQUEST if circuit.amplifier else ())
        ):
            known = [
                *(METRICS + ON_REQUEST if circuit.amplifier else ()),
                *(f"{bench}.{name.rpartition('.')[2]}" for bench in circuit.benches),
            ]
            raise circuit.error(
                _keys(problem, name), f"there is no metric {name}. {suggest(name, known)}"
            )
    own = [bench for bench in problem.benches[0] if isinstance(bench, OwnBench)]
    if problem.monte_carlo and any("reset" in bench.script for bench in own):
        raise InputError(
            "monte_carlo cannot be used with a script that runs reset, which undoes it"
        )
    if problem.monte_carlo and not circuit.process:
        raise InputError(
            "monte_carlo needs the mismatch figures of a built-in process, such as process: gf180"
        )
    for bench in (bench for benches in problem.benches for bench in benches):
        _sizes(problem, bench, space.ends)
        if isinstance(bench, AmplifierBench):
            for name in bench.amplifier.unsaturated:
                if not any(device.is_called(name) for device in bench.mosfets):
                    known = [part for device in bench.mosfets for part in device.path[1:]]
                    raise circuit.error(
                        ["amplifier", "unsaturated"],
                        f"there is no transistor {name}. {suggest(name, known)}",
                    )


def _sizes(problem: "SizingProblem", bench: Bench, ends: list[Values]) -> None:
    circuit, names = problem.circuit, problem.space.names
    for device in bench.deck.devices:
        for key in ("w", "l") if device.name[0] == "m" else ():
            value = device.fields.get(key)
            tuned = isinstance(value, Tuned) and value.parameter < len(names)
            for size in [end[value.parameter] * value.ratio for end in ends] if tuned else [value]:  # type: ignore[union-attr]
                if (
                    isinstance(size, float)
                    and not SIZES_M[0] <= size * bench.deck.scale < SIZES_M[1]
                ):
                    scale = (
                        f", since the models scale sizes by {format_number(bench.deck.scale)}"
                        if bench.deck.scale != 1
                        else ""
                    )
                    place = (
                        circuit.place("parameters", names[value.parameter], "range")
                        if tuned
                        else device.card.place
                    )  # type: ignore[union-attr]
                    raise InputError(
                        f"{place}: {key}={format_number(size)} would make {'.'.join(device.path)} {size * bench.deck.scale:g} m{scale}"
                    )
    try:
        bench.deck.fix_bins(*(end + bench.conditions for end in ends))
    except SimulationError as error:
        raise circuit.error(["parameters"], error.detail) from None


def prove_short_cuts(problem: "SizingProblem") -> None:
    """Give up altering a loaded circuit, if a fresh one gives another result."""
    probes = _probes(problem, 2)
    for index, bench in enumerate(problem.benches[0]):
        if bench.deck.fast:
            quick, plain = (
                problem.ask([Question(method, p, bench=index) for p in probes])
                for method in ("measure", "afresh")
            )
            if not all(map(agree, quick, plain)):
                for benches in problem.benches:
                    benches[index].deck.fast = False
                problem.pool.close()  # the next workers get the change


def agree(one: Any, other: Any, tolerance: float = 1e-4) -> bool:
    """Whether two results are the same but for rounding, or both failed."""
    if not (isinstance(one, Mapping) and isinstance(other, Mapping)):
        return not (isinstance(one, Mapping) or isinstance(other, Mapping))
    names = {name for name in one.keys() | other.keys() if not name.startswith("follower_")}
    return all(
        math.isclose(one.get(n, math.nan), other.get(n, math.nan), rel_tol=tolerance) for n in names
    )


def before_searching(problem: "SizingProblem") -> None:
    """What a few simulations show."""
    circuit = problem.circuit
    for key in ("parameters", "specs"):
        if not getattr(circuit, key) and not (key == "specs" and problem.objective):
            raise circuit.error([], f"there are no {key}, so there is nothing to size")
    probes = _probes(problem, 6)
    for index, bench in enumerate(problem.benches[0]):
        if isinstance(bench, OwnBench):
            _measurements(problem, index, bench, probes)
        else:
            _polarity(problem, index, probes)
    _effects(problem, probes)


def _measurements(
    problem: "SizingProblem", index: int, bench: OwnBench, probes: list[Values]
) -> None:
    for name in bench.names:
        if name not in bench.declared:
            (found,) = problem.ask([Question("everything", probes[0], bench=index)])
            _raise_if_unreadable(problem, found)
            if isinstance(found, SimulationError) or name not in found:
                cause = f"the bench measures nothing called {name}. {suggest(name, sorted(bench.declared))}"
                raise problem.circuit.error(_keys(problem, bench.prefix + name), cause)


def _polarity(problem: "SizingProblem", index: int, probes: list[Values]) -> None:
    signs = problem.ask(
        [Question("polarity", p, bench=index) for p in [problem.as_written, *probes[:3]]]
    )
    _raise_if_unreadable(problem, signs[1])
    votes = [sign for sign in signs if isinstance(sign, float)]
    if votes and max(votes, key=abs) < 0:
        raise problem.circuit.error(
            ["amplifier", "pins"], "the output falls when inp rises: are inp and inn swapped?"
        )


def _effects(problem: "SizingProblem", probes: list[Values]) -> None:
    """Each parameter and each corner axis must change something."""
    space, circuit = problem.space, problem.circuit
    idle = dict.fromkeys(range(space.size))
    axes = {name: None for name, values in circuit.corners.axes.items() if len(values) > 1}
    first, worked, error = problem.corners[0].settings, False, None
    for probe in probes:
        variants = {}
        for index in idle:
            position = space.positions([probe])
            position[0, index] = -1 if position[0, index] > 0 else 1
            variants[index] = space.designs(position)[0], 0
        for axis in axes:
            others = [
                i
                for i, c in enumerate(problem.corners)
                if i and {**c.settings, axis: first[axis]} == first
            ]
            variants |= {(axis, corner): (probe, corner) for corner in others}  # type: ignore[misc]
        base, *results = problem.ask([(probe, 0), *variants.values()])  # type: ignore[list-item]
        _raise_if_unreadable(problem, base)
        if isinstance(base, SimulationError):
            error = base
            continue
        worked = True
        for key, result in zip(variants, results, strict=True):
            if not agree(base, result, 1e-9):
                idle.pop(key, None) if isinstance(key, int) else axes.pop(key[0], None)
        if not idle and not axes:
            return
    if not worked:
        raise circuit.error([], f"none of {len(probes)} trial designs could be simulated. {error}")
    if axes:
        raise circuit.error(
            ["corners", next(iter(axes))],
            "this axis changes no result. Does the netlist override it?",
        )
    if base.keys() >= set(problem.wanted) if isinstance(base, Mapping) else False:
        raise circuit.error(
            ["parameters", space.names[next(iter(idle))]], "this parameter changes no metric"
        )
    problem.assembly.notes += [
        f"{space.names[index]} changed none of the metrics that could be measured" for index in idle
    ]


def _raise_if_unreadable(problem: "SizingProblem", result: Any) -> None:
    if isinstance(result, SimulationError) and result.name in ("bad_netlist", "crash"):
        files = [*problem.assembly.netlists, *problem.assembly.bench_files.values()]
        raise InputError(
            f"NGSpice cannot read {', '.join(str(file.path) for file in files)}: {result.detail}"
        )


def _probes(problem: "SizingProblem", count: int) -> list[Values]:
    """The netlist's own design, then others around it."""
    start = problem.space.positions([problem.assembly.start(problem.space)])
    offsets = np.random.default_rng(0).uniform(-0.4, 0.4, (count, problem.space.size))
    offsets[0] = 0
    return problem.space.designs(start + offsets)


def _keys(problem: "SizingProblem", metric: str) -> list[str]:
    if metric in problem.circuit.specs:
        return ["specs", metric]
    return ["minimize" if problem.circuit.minimize else "maximize"]
