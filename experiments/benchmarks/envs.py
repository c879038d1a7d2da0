"""The op-amp envs beside a process per design, on the same designs and on one core."""

import time
from collections.abc import Iterator

import gymnasium
import numpy as np

from circuit_gym import SIZING_STEPS
from circuit_gym.sizing.problem import SizingProblem
from circuit_gym.sizing.scripts import SWEEP
from circuit_gym.sizing.simulator import Question
from circuit_gym.sizing.space import Values
from experiments.benchmarks.baselines import process_per_design, pyspice

ENVS = 16


def tables(scale: float) -> Iterator[list[tuple[str, ...]]]:
    rows: list[tuple[str, ...]] = [("env", "way", "designs/s", "× process")]
    for name in ("TwoStage-v0", "ThreeStage-v0", "FoldedCascode-v0"):
        rates = _rates(f"CircuitGym/{name}", rounds=max(1, round(4 * scale)))
        base = rates["process per design"]
        rows += [(name, way, f"{rate:,.0f}", f"{rate / base:.1f}") for way, rate in rates.items()]
    yield rows


def _rates(name: str, rounds: int) -> dict[str, float]:
    """Each round is ENVS episodes of random actions, which every way then repeats."""
    env, envs = gymnasium.make(name), gymnasium.make_vec(name, ENVS)
    problem: SizingProblem = env.get_wrapper_attr("problem")
    rng, seconds = np.random.default_rng(0), dict[str, float]()

    def spend(way: str, per_design: float) -> None:
        seconds[way] = seconds.get(way, 0.0) + per_design / rounds

    for seed in range(rounds):
        options = {"parameters": env.reset(seed=seed)[1]["parameters"]}
        actions = rng.uniform(-1, 1, (SIZING_STEPS, ENVS, problem.space.size)).astype(np.float32)
        infos, spent = [], 0.0
        for episode in actions.swapaxes(0, 1):
            env.reset(options=options)
            started = time.perf_counter()
            infos += [env.step(action)[4] for action in episode]
            spent += time.perf_counter() - started
        envs.reset(options=options)
        started = time.perf_counter()
        for batch in actions:
            envs.step(batch)
        vector = time.perf_counter() - started
        designs = [tuple(info["parameters"].values()) for info in infos[::7]]
        for way, rate in baselines(problem, designs).items():
            spend(way, 1 / rate)
        spend("env.step", spent / len(infos))
        spend(f"vector step of {ENVS}", vector / len(infos))
    env.close()
    envs.close()
    return {way: 1 / each for way, each in seconds.items()}


def baselines(problem: SizingProblem, designs: list[Values]) -> dict[str, float]:
    whole = [text for text, _ in problem.ask([Question("verification", d) for d in designs])]
    deck = problem.benches[0][0].deck
    trimmed = []
    for text, design in zip(whole, designs, strict=True):
        unused = {card.text for card in deck.unused(deck.bins(design))}
        trimmed.append("\n".join(line for line in text.split("\n") if line not in unused))
    commands = [f"ac dec 5 {SWEEP}", "wrdata response.txt v(out)", "print op1.i(vdd)"]
    return {
        "process per design": process_per_design(trimmed, commands),
        "the same with all size bins": process_per_design(whole[::4], commands),
        "PySpice as in its manual": pyspice(trimmed),
    }
