"""`evaluate` for env=goal: one agent on each line of a file of specs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from circuit_gym.errors import InputError
from circuit_gym.ledger import Finished
from circuit_gym.problem import Delivery
from circuit_gym.sizing.goals import GoalProblem, read_targets, written
from circuit_gym.sizing.problem import SizingProblem
from experiments.build import build_agent, build_problem
from experiments.console import print_table
from experiments.folder import FORMAT, read_stored, write_files
from experiments.settings import EvaluationSettings, target_seed

Row = dict[str, Any]

HEADING = ("met", "median simulations", "mean simulations")


class GoalTargets:
    def __init__(self, options: EvaluationSettings) -> None:
        problem = build_problem(options.env, workers=1)
        assert isinstance(problem, GoalProblem)
        problem.check()
        self._options, self._problem = options, problem
        self._targets = read_targets(options.targets, problem)
        self._agent = build_agent(options.agent)
        load = getattr(self._agent, "load", None)
        if bool(load) != bool(options.policy):
            need = "takes no policy" if options.policy else "needs policy=RUN, from train env=goal"
            raise InputError(f"agent={options.agent['name']} {need}")
        if load and options.policy:
            load(Path(options.policy), problem)
        asked = [problem.fingerprint(), *(written(target.specs) for target in self._targets)]
        self.fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def __len__(self) -> int:
        return len(self._targets)

    def rows(self, start: int, folder: Path) -> Iterator[Row]:
        with self._problem:
            for number in range(start, len(self)):
                yield self._row(number, folder)

    def conclude(self, rows: Sequence[Row]) -> dict[str, Any]:
        """Print the results, and return what they add to result.json."""
        print_table([HEADING, summary(rows)])
        policy = self._options.policy
        return {
            "circuit": self._problem.circuit.path.stem,
            "extra_simulations": sum(row["extra_simulations"] for row in rows),
            "training_simulations": read_stored(Path(policy, "result.json"))["simulations"]
            if policy and Path(policy, "result.json").exists()
            else 0,
        }

    def _row(self, number: int, folder: Path) -> Row:
        target, options = self._targets[number], self._options
        stop = options.stop_at_spec is not False
        ledger = target.open_ledger(
            options.budget, stop_at_spec=stop, max_seconds=options.max_seconds
        )
        with suppress(Finished):
            self._agent.run(ledger, target_seed(options.seed, number))
        row: Row = {
            "format": FORMAT,
            "specs": written(target.specs),
            "success": False,
            "best": None,
        }
        if ledger.best:
            delivery = target.deliver(ledger.best.design, ledger.best.outcome)
            success = delivery.best["meets_spec"]
            place = f"designs/{number + 1:03}{'' if success else '_missed'}"
            write_design(folder, place, delivery, target)
            row |= {"success": success, "best": delivery.best, "netlist": f"{place}/best.cir"}
        return row | {"simulations": ledger.simulations, "extra_simulations": target.checks}


def write_design(folder: Path, place: str, delivery: Delivery, problem: SizingProblem) -> None:
    """One design of many. They share the built-in process's models, in `folder`."""
    files = dict(delivery.files)
    models = files.pop("models.lib") if problem.circuit.process else None
    if models and not (folder / "models.lib").exists():
        write_files(folder, {"models.lib": models})
    write_files(folder / place, files)


def summary(rows: Sequence[Row]) -> tuple[str, ...]:
    """The cells under HEADING. A miss counts as slower than any success."""
    counts = [row["simulations"] if row["success"] else np.inf for row in rows]
    median = np.median(counts)
    return (
        f"{np.isfinite(counts).sum()} of {len(rows)}",
        f"{median:g}" if np.isfinite(median) else "over the budget",
        f"{np.mean([row['simulations'] for row in rows]):.1f}",
    )
