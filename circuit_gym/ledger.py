"""The ledger stands between an agent and a problem.

It alone counts simulations, ends the run and keeps the best design, so every agent is measured
alike. It also resumes a run: it answers from the old history for as long as the agent asks for
the same designs in the same order.
"""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple

from circuit_gym.problem import Design, Outcome, Problem


class Finished(Exception):
    """The run is over. Agents let this pass."""


class Record(NamedTuple, Generic[Design]):
    number: int  # from 1
    design: Design
    outcome: Outcome


class Listener:
    """Is told what a ledger records."""

    def on_records(self, records: Sequence[Record]) -> None:
        """Called for each batch, replayed or simulated, once the ledger has counted it."""

    def on_best(self, best: Record) -> None:
        """Called when the best design changes."""

    def on_rewards(self, extrinsic: float, intrinsic: float) -> None:
        """Called when an RL agent reports its mean rewards per step."""


class Ledger(Generic[Design]):
    def __init__(
        self,
        problem: Problem[Design],
        budget: int,
        *,
        stop_at_spec: bool = False,
        max_seconds: float | None = None,
        past: Iterable[Record[Design]] = (),
    ) -> None:
        self.problem, self.budget, self.stop_at_spec = problem, budget, stop_at_spec
        self.listeners: list[Listener] = []
        self.simulations = 0
        self.failures = 0
        self.best: Record[Design] | None = None
        self.first_success: int | None = None
        self.departed_at: int | None = None  # where a replay stopped matching the history
        self.interrupted = False  # set it, from a signal handler, to end the run cleanly
        self._started = time.monotonic()
        self._max_seconds = math.inf if max_seconds is None else max_seconds
        self._past = iter(past)
        self._next = next(self._past, None)

    @property
    def remaining(self) -> int:
        return self.budget - self.simulations

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def finished(self) -> bool:
        return (
            self.remaining <= 0
            or (self.stop_at_spec and self.first_success is not None)
            or self.seconds >= self._max_seconds
        )

    def evaluate(self, designs: Sequence[Design]) -> list[Outcome]:
        """Simulate and record a batch, or as much of it as the budget allows.

        Raises Finished if the run has ended, or ends before the last design.
        """
        if self.interrupted or self.finished:
            raise Finished
        outcomes = self._replay(designs)
        if self.departed_at is not None and self.finished:
            raise Finished
        fresh = designs[len(outcomes) : len(outcomes) + self.remaining]
        simulated = self._simulate(fresh) if fresh else []
        self._record(zip(fresh, simulated, strict=True))
        if len(outcomes) + len(simulated) < len(designs):
            raise Finished
        return outcomes + simulated

    def spend(self, count: int) -> None:
        """Count simulations that an agent ran itself, and of which no record is kept."""
        if self.interrupted or self.finished or count > self.remaining:
            raise Finished
        self.simulations += count
        for listener in self.listeners:
            listener.on_records(())

    def report_rewards(self, extrinsic: float, intrinsic: float = 0.0) -> None:
        for listener in self.listeners:
            listener.on_rewards(extrinsic, intrinsic)

    def catch_up(self) -> None:
        """Count whatever the agent has not replayed of the old history."""
        while self._next is not None:
            self.simulations = max(self.simulations, self._next.number - 1)  # those spent
            self._record([(self._next.design, self._next.outcome)])
            self._next = next(self._past, None)

    def _simulate(self, designs: Sequence[Design]) -> list[Outcome]:
        return self.problem.evaluate(designs)

    def _replay(self, designs: Sequence[Design]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        row = self.problem.to_row
        for design in designs:
            if self._next is None or row(design) != row(self._next.design):
                break
            outcomes.append(self._next.outcome)
            self._next = next(self._past, None)
        self._record(zip(designs, outcomes, strict=False))
        if self._next is not None and len(outcomes) < len(designs):
            self.departed_at = self._next.number
            self.catch_up()
        return outcomes

    def _record(self, results: Iterable[tuple[Design, Outcome]]) -> None:
        records = [Record(n, *result) for n, result in enumerate(results, self.simulations + 1)]
        for record in records:
            self.simulations = record.number
            self.failures += record.outcome.failure is not None
            before = self.best
            self._judge(record)
            if self.best and self.best is not before:
                for listener in self.listeners:
                    listener.on_best(self.best._replace(number=record.number))
        for listener in self.listeners if records else ():
            listener.on_records(records)

    def _judge(self, record: Record[Design]) -> None:
        outcome, rank = record.outcome, self.problem.rank
        if outcome.failure is None and (not self.best or rank(outcome) > rank(self.best.outcome)):
            self.best = record
        if outcome.success and self.first_success is None:
            self.first_success = record.number
