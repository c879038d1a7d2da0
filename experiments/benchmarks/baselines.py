"""The usual ways to drive NGSpice from Python, each given the same circuit and analyses as we run.

As a script, it times PySpice, which needs a process of its own.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from circuit_gym.spice.library import find_library


def process_per_design(circuits: Sequence[str], commands: Sequence[str]) -> float:
    """Designs a second, writing each netlist out and running `ngspice -b` on it."""
    control = "\n".join([".control", "set num_threads=1", *commands, "quit", ".endc", ".end"])
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        for circuit in circuits:
            Path(folder, "design.cir").write_text(f"design\n{circuit}\n{control}\n")
            subprocess.run(
                ["ngspice", "-b", "design.cir"], cwd=folder, capture_output=True, check=True
            )
        return len(circuits) / (time.perf_counter() - started)


def pyspice(circuits: Sequence[str]) -> float:
    """Designs a second, with a new Circuit and an AC analysis for each, as its manual shows."""
    environment = os.environ | {"NGSPICE_LIBRARY_PATH": find_library()}
    line = [sys.executable, "-m", __name__]
    return float(
        subprocess.check_output(line, input=json.dumps(circuits), env=environment, text=True)
    )


def _time_pyspice(circuits: list[str]) -> float:
    from PySpice.Spice.Netlist import Circuit
    from PySpice.Spice.NgSpice.Shared import NgSpiceCommandError, NgSpiceShared

    logging.disable()
    NgSpiceShared.new_instance().exec_command("set num_threads=1")
    started = time.perf_counter()
    for text in circuits:
        circuit = Circuit("design")
        circuit.raw_spice = text
        try:
            circuit.simulator().ac("dec", 5, 0.01, 1e10)["out"]
        except NgSpiceCommandError:  # it raises on NGSpice's notes, once the work is done
            continue
    return len(circuits) / (time.perf_counter() - started)


if __name__ == "__main__":
    print(_time_pyspice(json.load(sys.stdin)))
