"""A ledger for circuits with corners: search on those that bind, and confirm on all."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from circuit_gym.ledger import Ledger, Record
from circuit_gym.problem import Outcome
from circuit_gym.sizing.space import Values

if TYPE_CHECKING:
    from circuit_gym.sizing.problem import SizingProblem

REMEMBERED = 8192  # designs; more than any batch
WORTH_CONFIRMING = 0.01  # the least gain in the objective for which all corners are run again


class AtCorner(NamedTuple):
    values: Values
    corner: int


class CornerLedger(Ledger[Any]):
    """Agents hand it designs, and it pays for each corner that it runs them at.

    A design is run at the binding corners, at first only the nominal one. If it passes those, it
    is run at the rest, and the worst that it fails becomes binding. Only a design that has passed
    every corner is a success. All of this follows from the history, so a replay restores it.
    """

    problem: "SizingProblem"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.binding = [0]
        self._seen: OrderedDict[Values, dict[int, Outcome]] = OrderedDict()
        self._best_confirmed: Record | None = None

    def evaluate(self, designs: Sequence[Values]) -> list[Outcome]:
        self._run(designs, self.binding)
        for design in sorted(
            designs, key=lambda d: self.problem.rank(self._verdict(d)), reverse=True
        ):
            # Binding corners go first, since an earlier design of this batch may have added one.
            for corners in (self.binding, range(len(self.problem.corners))):
                rest = [corner for corner in corners if corner not in self._seen[design]]
                if rest and not self.finished and self._promising(self._verdict(design)):
                    self._run([design], rest)
        return [self._verdict(design) for design in designs]

    def _run(self, designs: Sequence[Values], corners: Iterable[int]) -> None:
        super().evaluate([AtCorner(design, corner) for design in designs for corner in corners])

    def _verdict(self, design: Values) -> Outcome:
        seen = self._seen[design]
        worst = self.problem.worst(list(seen.values()))
        return worst if len(seen) == len(self.problem.corners) else replace(worst, success=False)

    def _promising(self, outcome: Outcome) -> bool:
        if outcome.score < 0 or not (
            self.best and self.best.outcome.success and self.problem.objective
        ):
            return outcome.score == 0
        new, old = (self.problem.rank(each)[-1] for each in (outcome, self.best.outcome))
        return new > old and not new < old + WORTH_CONFIRMING * abs(old)

    def _judge(self, record: Record) -> None:
        design, corner = record.design
        seen = self._seen.setdefault(design, {})
        self._seen.move_to_end(design)
        if len(self._seen) > REMEMBERED:
            self._seen.popitem(last=False)
        seen[corner] = record.outcome
        complete = len(seen) == len(self.problem.corners)
        if not complete and (corner not in self.binding or not seen.keys() >= set(self.binding)):
            return
        judged = Record(record.number, design, self._verdict(design))
        if complete:
            worst = min(seen, key=lambda each: seen[each].score)
            if not seen[worst].success and worst not in self.binding:
                self.binding = [*self.binding, worst]
            # Designs that were judged on fewer corners only seemed better.
            self.best = self._best_confirmed
        super()._judge(judged)
        if complete:
            self._best_confirmed = self.best
