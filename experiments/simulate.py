"""Score given designs: a JSON line in, and a JSON line out."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig
from pydantic import BaseModel, ConfigDict

from circuit_gym.errors import InputError
from circuit_gym.lines import read_object
from circuit_gym.problem import Problem
from experiments.build import build_problem
from experiments.command import launch, read_options

MAX_LINE_BYTES = 1 << 20


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    env: dict[str, Any]
    input: str
    output: str
    workers: int


def main(config: DictConfig) -> None:
    options = read_options(Options, config)
    source, target = Path(options.input), Path(options.output)
    with ExitStack() as stack:
        problem = stack.enter_context(build_problem(options.env, options.workers))
        lines = sys.stdin.buffer if options.input == "-" else stack.enter_context(source.open("rb"))
        if options.input != "-" and target.exists() and target.samefile(source):
            raise InputError(f"output={target} would overwrite the input")
        out = sys.stdout if options.output == "-" else stack.enter_context(target.open("w"))
        bad, first, name = 0, "", "standard input" if options.input == "-" else options.input
        for batch in _batches(cast(BufferedReader, lines), name):
            answers, errors = _answer(problem, batch)
            out.write("".join(f"{json.dumps(answer)}\n" for answer in answers))
            out.flush()
            bad, first = bad + len(errors), first or "".join(errors[:1])
    if bad:
        raise InputError(f"{name}, {first} ({bad} bad in all; the rest were simulated)")


def _batches(file: BufferedReader, name: str) -> Iterator[list[tuple[int, bytes]]]:
    """Numbered lines, as many as have arrived, so that a program can also ask one at a time."""
    number, rest = 1, b""
    while chunk := file.read1(1 << 17):
        *lines, rest = (rest + chunk).split(b"\n")
        yield list(enumerate(lines, number))
        number += len(lines)
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"{name}, line {number}: longer than {MAX_LINE_BYTES:,} bytes")
    yield [(number, rest)]


def _answer(problem: Problem, lines: list[tuple[int, bytes]]) -> tuple[list[dict], list[str]]:
    answers, asked, errors = [], [], []
    for number, line in lines:
        try:
            if (record := read_object(line)) is None:
                continue
            asked.append((problem.parse(record), record))
        except ValueError as error:
            record = {"line": number, "error": str(error)}
            errors.append(f"line {number}: {error}")
        answers.append(record)
    outcomes = problem.evaluate([design for design, _ in asked])
    for (design, record), outcome in zip(asked, outcomes, strict=True):
        for key in problem.result_keys:  # an earlier result's, which would pass for this one's
            record.pop(key, None)
        record.update(problem.describe(design, outcome))
    return answers, errors


if __name__ == "__main__":
    launch("simulate", main)
