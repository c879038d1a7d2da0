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
from experiments.build import Group, build_agent, build_problem
from experiments.folder import write_files

Row = dict[str, Any]


class GoalTargets:
    def __init__(self, agent: Group, env: Group, targets: str, policy: str | None) -> None:
        problem = build_problem(env, workers=1)
        assert isinstance(problem, GoalProblem)
        problem.check()
        self._problem, self._targets = problem, read_targets(targets, problem)
        self._agent: Any = build_agent(agent)
        if hasattr(self._agent, "load") != bool(policy):
            need = "takes no policy" if policy else "needs policy=RUN, a folder from train env=goal"
            raise InputError(f"agent={agent['name']} {need}")
        if policy:
            self._agent.load(Path(policy), problem)
        asked = [problem.fingerprint(), *(written(target.specs) for target in self._targets)]
        self.fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def __len__(self) -> int:
        return len(self._targets)

    def rows(
        self, start: int, folder: Path, budget: int, seed: int, **options: Any
    ) -> Iterator[Row]:
        """A result for each target from `start` on. Its netlists go under designs/."""
        with self._problem:
            for number, target in list(enumerate(self._targets))[start:]:
                ledger = target.open_ledger(budget, **options)
                with suppress(Finished):
                    self._agent.run(
                        ledger, int(np.random.default_rng([seed, number]).integers(2**30))
                    )
                row = {
                    "specs": written(target.specs),
                    "success": False,
                    "simulations": ledger.simulations,
                }
                row |= {"first_success": ledger.first_success, "best": None}
                if ledger.best:
                    delivery = target.deliver(ledger.best.design, ledger.best.outcome)
                    success = delivery.best["meets_spec"]
                    place = f"designs/{number + 1:03}{'' if success else '_missed'}"
                    write_design(folder, place, delivery, target)
                    row |= {
                        "success": success,
                        "best": delivery.best,
                        "netlist": f"{place}/best.cir",
                    }
                yield row | {"extra_simulations": target.checks}


def write_design(folder: Path, place: str, delivery: Delivery, problem: SizingProblem) -> None:
    """One design of many. They share the built-in process's models, in `folder`."""
    files = dict(delivery.files)
    models = files.pop("models.lib") if problem.circuit.process else None
    if models and not (folder / "models.lib").exists():
        write_files(folder, {"models.lib": models})
    write_files(folder / place, files)


def goal_table(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    counts = [row["simulations"] if row["success"] else np.inf for row in rows]
    median = np.median(counts)
    return [
        ("targets", "met", "median simulations", "mean simulations"),
        (
            str(len(rows)),
            f"{np.isfinite(counts).mean():.1%}",
            f"{median:g}" if np.isfinite(median) else "over the budget",
            f"{np.mean([row['simulations'] for row in rows]):.1f}",
        ),
    ]
