"""circuit-gym check and size, on the examples."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import EXAMPLES, ngspice


def circuit_gym(*arguments, cwd, status=0):
    program = Path(sys.executable).with_name("circuit-gym")
    done = subprocess.run([program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("name", ["ota", "ldo", "filter"])
def test_an_example_is_sized_and_plain_ngspice_confirms_it(tmp_path, name):
    folder = shutil.copytree(EXAMPLES / name, tmp_path / "Ann's <b>, =x")
    assert "misses its specs as it stands" in circuit_gym(
        "check", folder / f"{name}.yaml", cwd=tmp_path
    )
    circuit_gym("size", folder / f"{name}.yaml", "hydra.run.dir=run", cwd=tmp_path)
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    printed = ngspice(tmp_path / "run" / "verify.cir")
    for metric, spec in result["specs"].items():
        assert spec.get("min", -math.inf) <= printed[metric] <= spec.get("max", math.inf)
        assert printed[metric] == pytest.approx(result["best"]["metrics"][metric], rel=1e-3)
    assert "Every spec is met" in (tmp_path / "run" / "report.html").read_text()
    assert all(
        path.read_bytes() == (folder / path.name).read_bytes()
        for path in (EXAMPLES / name).iterdir()
    )


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("ota/ota.sp", "saturation"),
        ("corners/miller.sp", "gain_db"),
        ("filter/filter.cir", "cutoff"),
    ],
)
def test_a_bare_netlist_gets_a_starter_that_checks(tmp_path, name, shown):
    netlist = tmp_path / Path(name).name
    shutil.copytree((EXAMPLES / name).parent, tmp_path, dirs_exist_ok=True)
    assert "exists already" in circuit_gym("check", netlist, cwd=tmp_path, status=2)
    netlist.with_suffix(".yaml").unlink()
    circuit_gym("check", netlist, cwd=tmp_path)
    assert shown in circuit_gym("check", netlist.with_suffix(".yaml"), cwd=tmp_path)
