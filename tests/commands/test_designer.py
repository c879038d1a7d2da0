"""circuit-gym check and size, on the examples."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from circuit_gym.sizing.starter import starter
from tests.helpers import EXAMPLES, ngspice, outcome_of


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


STAGE = "Rsupply {2} {3} 10k\nG1 0 {4} {0} {1} 1m\nR1 {4} 0 1meg\n"
NUMBERED, SIGNED = ["1", "2", "3", "4", "5"], ["in+", "in-", "v+", "v-", "out"]


@pytest.mark.parametrize(
    ("pins", "order"), [(NUMBERED, "1 2 3 4 5"), (SIGNED, "v+ v- out in- in+")]
)
def test_a_starter_finds_the_pins_of_a_macromodel(tmp_path, pins, order):
    (tmp_path / "amp.lib").write_text(f".subckt amp {order}\n{STAGE.format(*pins)}.ends\n")
    (tmp_path / "amp.yaml").write_text(starter(tmp_path / "amp.lib"))
    assert outcome_of(tmp_path / "amp.yaml", 1e4, 1e6).metrics["gain_db"] == pytest.approx(60, 1e-4)


def test_a_starter_for_a_deck_that_measures_nothing_shows_how_to(tmp_path):
    (tmp_path / "rc.cir").write_text("rc\nV1 in 0 2\nR1 in out 1k\nR2 out 0 3k\n.dc V1 0 2 1\n")
    text = starter(tmp_path / "rc.cir").replace("# - let", "- let").replace("# result", "result")
    (tmp_path / "rc.yaml").write_text(text)
    assert outcome_of(tmp_path / "rc.yaml", 1e3, 3e3).metrics == {"result": pytest.approx(1.5)}
