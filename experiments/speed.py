"""Time the product beside its baselines, on one core."""

import importlib
import os
import pkgutil

from omegaconf import DictConfig
from pydantic import BaseModel, PositiveFloat

from circuit_gym.errors import InputError, suggest
from experiments import benchmarks
from experiments.command import launch, read_options
from experiments.console import print_table

NAMES = [
    module.name
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if module.name != "baselines"
]


class Options(BaseModel):
    only: list[str] | str
    scale: PositiveFloat


def main(config: DictConfig) -> None:
    options = read_options(Options, config)
    chosen = [options.only] if isinstance(options.only, str) else options.only or NAMES
    for name in set(chosen) - set(NAMES):
        raise InputError(f"only: there is no benchmark {name}. {suggest(name, NAMES)}")
    if hasattr(os, "sched_setaffinity"):  # workers and baselines inherit it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for name in chosen:
        module = importlib.import_module(f"{benchmarks.__name__}.{name}")
        print((module.__doc__ or name).splitlines()[0], flush=True)
        for table in module.tables(options.scale):
            print_table(table)


if __name__ == "__main__":
    launch("speed", main)
