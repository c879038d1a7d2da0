"""The run folder: who may write to it, and how."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from circuit_gym.errors import InputError

FORMAT = 1

_RUN_FILES = (
    "config.yaml",
    "history.csv",
    "result.json",
    "results.jsonl",
    "best.cir",
    "verify.cir",
    "report.html",
)


@contextmanager
def claim(folder: Path, resuming: bool = False, more: Iterable[str] = ()) -> Iterator[None]:
    """Hold a folder for one run. Unless that is resuming, the folder must hold no other's files."""
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"another run is using {folder}") from None
    with lock:
        if not resuming and (
            found := [name for name in (*_RUN_FILES, *more) if (folder / name).exists()]
        ):
            raise InputError(
                f"{folder} already holds {found[0]}. "
                f"Choose another hydra.run.dir, or continue that run with resume={folder}"
            )
        yield


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Replace each file atomically, so that a run killed meanwhile leaves old or new, but whole."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)


def read_stored(path: Path) -> dict[str, Any]:
    """A JSON or YAML file that a run stored."""
    try:
        stored = (json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_bytes())
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if not isinstance(stored, dict) or "format" not in stored:
        raise InputError(f"{path} is damaged, or was not written by a run: it has no format")
    if stored["format"] != FORMAT:
        raise InputError(f"{path} has format {stored['format']!r}, which needs a newer Circuit Gym")
    return stored


def read_results(path: Path) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            rows += [json.loads(line)] if line.strip() else []
            if rows and rows[-1]["format"] != FORMAT:
                raise ValueError("it needs a newer Circuit Gym")
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}, line {number} cannot be read: {error}") from None
    return rows
