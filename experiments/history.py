"""history.csv: a row for each simulation, at full precision, so that a run can be replayed."""

import csv
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from circuit_gym.errors import InputError
from circuit_gym.ledger import Listener, Record
from circuit_gym.problem import Outcome, Problem


class History(Listener):
    """Opens a history, old or new, and appends the records that it does not hold yet."""

    def __init__(self, path: Path, problem: Problem) -> None:
        self._path, self._problem = path, problem
        self._header = [
            "simulation",
            *problem.design_columns,
            *problem.metric_names,
            problem.score_name,
            "success",
            "failure",
        ]
        path.touch()
        self.last = max((record.number for record in self.read()), default=0)
        with path.open("rb") as file:
            os.truncate(path, sum(len(line) for line in file if line.endswith(b"\n")))
        self._file = path.open("a", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file, lineterminator="\n")
        if not self._file.tell():
            self._writer.writerow(self._header)

    def read(self) -> Iterator[Record]:
        """The whole rows. A last line that was cut off is left out."""
        problem, last = self._problem, 0
        with self._path.open(encoding="utf-8-sig", errors="replace") as file:
            rows = csv.reader(line for line in file if line.endswith("\n"))
            try:
                if next(rows, self._header) != self._header:
                    raise ValueError("these are not this run's columns")
                for row in filter(None, rows):
                    number, *cells, score, success, failure = row
                    if len(row) != len(self._header) or int(number) <= last:
                        raise ValueError("cells or rows are missing or out of order")
                    last, split = int(number), len(problem.design_columns)
                    named = zip(problem.metric_names, cells[split:], strict=True)
                    metrics = {name: float(cell) for name, cell in named if cell}
                    outcome = Outcome(float(score), bool(int(success)), metrics, failure or None)
                    yield Record(last, problem.from_row(cells[:split]), outcome)
            except (ValueError, csv.Error) as error:
                raise InputError(f"{self._path}, line {rows.line_num}: {error}") from None

    def on_records(self, records: Sequence[Record]) -> None:
        problem = self._problem
        self._writer.writerows(
            (
                number,
                *problem.to_row(design),
                *map(outcome.metrics.get, problem.metric_names),
                outcome.score,
                int(outcome.success),
                outcome.failure,
            )
            for number, design, outcome in records
            if number > self.last
        )
        self._file.flush()

    def close(self) -> None:
        self._file.close()
