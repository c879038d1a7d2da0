"""Run one agent on each line of a targets file."""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any

from omegaconf import DictConfig
from pydantic import NonNegativeInt, PositiveInt
from rich.console import Console
from rich.progress import track

from circuit_gym.errors import InputError
from circuit_gym.topology.converter.pools import NAMES, read_targets
from circuit_gym.topology.converter.target import Target
from experiments.build import build_problem, check_pair
from experiments.command import launch
from experiments.console import print_table
from experiments.converter.options import converter_bench
from experiments.converter.results import confirm, read_results, success_table, summarise
from experiments.converter.search import Searcher
from experiments.folder import FORMAT, claim, write_files
from experiments.run import versions
from experiments.settings import RunSettings
from experiments.train import locate


class Options(RunSettings):
    targets: str
    sizes: list[PositiveInt] | None
    confirm: NonNegativeInt
    workers: PositiveInt | None  # type: ignore[assignment]
    datasheet: bool = False


def main(config: DictConfig) -> None:
    options, folder, resuming = locate(Options, config)
    check_pair(options.agent, options.env)
    targets, fingerprint = _targets(options)
    if resuming and fingerprint != options.fingerprint:
        raise InputError(f"{folder} cannot be resumed: its targets have changed")
    path, began = folder / "results.jsonl", time.monotonic()
    searcher = Searcher(
        options.agent,
        options.env,
        options.budget,
        options.seed,
        options.stop_at_spec,
        options.max_seconds,
    )
    with claim(folder, resuming):
        where = (
            options.targets if options.targets in NAMES else str(Path(options.targets).resolve())
        )
        stored = options.model_copy(update={"targets": where, "fingerprint": fingerprint})
        write_files(folder, {"config.yaml": stored.dump()})
        with path.open("a") as file:
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)  # a line that was cut off
            left = targets[len(read_results(path)) :]
            searches = searcher.each(left, summarise, options.workers)
            for row in track(searches, options.title, len(left), console=Console(stderr=True)):
                file.write(json.dumps(row) + "\n")
                file.flush()
        rows, seconds = read_results(path), time.monotonic() - began
        confirmed = confirm(rows, options.confirm, options.env, options.seed)
        result: dict[str, Any] = {
            "format": FORMAT,
            "agent": options.agent["name"],
            "env": options.env["name"],
            "seed": options.seed,
            "budget": options.budget,
            "targets": len(rows),
            "successes": sum(row["success"] for row in rows),
            "simulations": sum(row["simulations"] for row in rows),
            "extra_simulations": len(confirmed),
            "seconds": seconds,
            "versions": versions(),
            "confirmed": confirmed,
        }
        write_files(folder, {"result.json": json.dumps(result, indent=2) + "\n"})
    print_table(success_table({options.agent["name"]: rows}))
    print(f"{options.title}: met {result['successes']} of {len(rows)} targets in {seconds:.1f} s.")
    if confirmed:
        agreed = sum(each["success"] for each in confirmed)
        print(f"NGSpice confirmed {agreed} of {len(confirmed)} successes drawn at random.")
    print(f"Each target's result is in {path}")


def _targets(options: Options) -> tuple[list[tuple[int, Target]], str]:
    """The chosen targets with their places in the file, and a digest of all that is asked."""
    targets = [
        (number, target)
        for number, target in enumerate(read_targets(options.targets, converter_bench(options.env)))
        if options.sizes is None or len(target.components or ()) in options.sizes
    ]
    if not targets:
        raise InputError(f"{options.targets} has no targets of sizes={options.sizes}")
    with build_problem(options.env | targets[0][1].to_json(), workers=1) as problem:
        asked = [problem.summary()[key] for key in ("bench", "tolerance")]
    text = json.dumps([asked, [target.to_json() for _, target in targets]])
    return targets, hashlib.sha256(text.encode()).hexdigest()


if __name__ == "__main__":
    launch("evaluate", main)
