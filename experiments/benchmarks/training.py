"""What PPO and each bonus cost beside the simulator, and whether memory stays flat."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import psutil
from hydra import compose

from circuit_gym.sizing.problem import SizingProblem
from experiments.build import build_agent, build_problem
from experiments.command import read_options
from experiments.history import History
from experiments.run import run
from experiments.settings import RunSettings

BONUSES = ("cvae", "prediction", "icm", "rnd", "noveld")


def tables(scale: float) -> Iterator[list[tuple[str, ...]]]:
    steps = round(100_000 * scale)
    random, growth = _random_steps(steps)  # first, or what training frees would hide growth
    _train("agent=ppo_cvae", "budget=200")  # torch loads much of itself on first use
    trained, same = _train("agent=ppo_cvae", f"budget={max(200, round(12_000 * scale))}")
    yield [
        ("two_stage", "simulations/s", "train's share"),
        ("train agent=ppo_cvae", f"{trained:,.0f}", ""),
        ("its designs, with no agent", f"{same:,.0f}", f"{trained / same:.0%}"),
        ("env.step, random actions", f"{random:,.0f}", f"{trained / random:.0%}"),
    ]
    yield [("steps", "growth of env and worker (MB)"), (f"{steps:,}", f"{growth / 1e6:.1f}")]
    # With no weight a bonus does all its work, and PPO asks for the very same designs.
    budget = f"budget={max(200, round(2000 * scale))}"
    rows: list[tuple[str, ...]] = [("bonus", "added to PPO's wall time")]
    for name in BONUSES:
        plain, with_bonus = (
            _train("agent=ppo", budget),
            _train(f"agent=ppo_{name}", "agent.bonus.weight=0", budget),
        )
        rows.append((name, f"{plain[0] / with_bonus[0] - 1:.0%}"))
    yield rows


def _train(*options: str) -> tuple[float, float]:
    """Simulations a second in a run, and for its designs alone in batches of the same size."""
    settings = read_options(RunSettings, compose("train", [*options, "datasheet=false"]))
    with build_problem(settings.env, 1) as problem, tempfile.TemporaryDirectory() as folder:
        problem.check()
        result, _ = run(settings, problem, build_agent(settings.agent), Path(folder), False)
        history = History(Path(folder, "history.csv"), problem)
        designs, size = [record.design for record in history.read()], settings.agent["envs"]
        history.close()
        started = time.perf_counter()
        for start in range(0, len(designs), size):
            problem.evaluate(designs[start : start + size])
        return len(designs) / result["seconds"], len(designs) / (time.perf_counter() - started)


def _random_steps(steps: int) -> tuple[float, int]:
    with gymnasium.make("CircuitGym/TwoStage-v0") as env:
        problem: SizingProblem = env.get_wrapper_attr("problem")
        env.reset(seed=0)
        env.action_space.seed(0)
        processes = [psutil.Process(), *map(psutil.Process, problem.pool.pids)]
        before, started, resets = (
            sum(p.memory_info().rss for p in processes),
            time.perf_counter(),
            0,
        )
        for _ in range(steps):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
                resets += 1
        rate = (steps + resets) / (time.perf_counter() - started)
        growth = sum(process.memory_info().rss for process in processes) - before
    return rate, growth
