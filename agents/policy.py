"""A trained policy on disk: policy.json and policy.safetensors. Loading one runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from circuit_gym.errors import InputError
from circuit_gym.problem import Problem

FORMAT = 1


def dump(
    kind: str, problem: Problem, arrays: Mapping[str, np.ndarray], **settings: Any
) -> dict[str, bytes]:
    about = {"format": FORMAT, "kind": kind, "trained_on": problem.identity(), **settings}
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return {
        "policy.json": json.dumps(about).encode(),
        "policy.safetensors": safetensors.numpy.save(contiguous),
    }


def load(folder: Path, kind: str, problem: Problem) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        about = json.loads((folder / "policy.json").read_bytes())
        version, found, identity = about["format"], about["kind"], about["trained_on"]
        arrays = safetensors.numpy.load_file(folder / "policy.safetensors")
    except (OSError, ValueError, LookupError, TypeError, safetensors.SafetensorError) as error:
        raise InputError(f"policy={folder} holds no policy that can be read: {error}") from None
    if version != FORMAT:
        raise InputError(f"policy={folder} has format {version}, which needs a newer Circuit Gym")
    if found != kind:
        raise InputError(f"policy={folder} is for agent={found}")
    if identity != problem.identity():
        raise InputError(
            f"policy={folder} was trained on another circuit, or its circuit file has changed"
        )
    return about, arrays
