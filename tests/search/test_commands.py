"""The converter commands, as users run them."""

import json

import pyarrow.parquet as pq
import pytest

from circuit_gym.topology.converter import Bench, Converter, ExactSimulator
from circuit_gym.topology.converter.dataset import read
from circuit_gym.topology.converter.pools import read_targets
from tests.helpers import command, ngspice, train
from tests.topology.converters import BUCK

BUCK_TARGET = [
    "env=converter",
    "env.components=[Sa,Sb,L]",
    "env.ratio=0.684",
    "env.efficiency=0.93",
]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_simulate_answers_every_line():
    stale = {"parts": [["L", "VIN", "VOUT"]], "duty": 0.5, "valid": True, "ratio": 1}
    given = [BUCK.to_json() | {"id": 7}, {"parts": []}, stale]
    done = command("simulate", "env=converter", stdin="\n".join(map(json.dumps, given)), status=2)
    buck, bad, miswired = map(json.loads, done.stdout.splitlines())
    assert (buck["id"], buck["ratio"]) == (7, pytest.approx(0.68434, abs=1e-4))
    assert bad["line"] == 2 and '"duty" is missing' in bad["error"]
    assert miswired == {"parts": stale["parts"], "duty": 0.5, "valid": False, "reason": "miswired"}


def test_explore_works_at_once_and_ngspice_confirms_it(tmp_path):
    result = train(tmp_path, "agent=explore", "env=converter")
    best, printed = result["best"], ngspice(tmp_path / "verify.cir")
    assert best["meets_spec"] and result["extra_simulations"] == 1
    for name in ("ratio", "efficiency"):
        assert printed[name] == pytest.approx(result["target"][name], abs=0.01)
        assert best["ngspice"][name] == pytest.approx(printed[name], abs=2e-4)
    assert {"schematic.png", "waveforms.png", "best.cir"} <= {p.name for p in tmp_path.iterdir()}


def test_masked_ppo_with_a_bonus_plays_only_legal_tokens(tmp_path):
    result = train(tmp_path, "agent=ppo_cvae", *BUCK_TARGET, "budget=200", "agent.steps=8")
    history = (tmp_path / "history.csv").read_text()
    assert result["simulations"] == history.count("\n") - 1 == 200
    assert "miswired" not in history


def test_evaluate_resumes_and_is_reported(tmp_path):
    targets, whole = tmp_path / "targets.jsonl", tmp_path / "runs" / "plus"
    command("draw_targets", f"output={targets}", "circuits=50000", "sizes=[4,5]", "count=3")
    options = [f"targets={targets}", "budget=10"]
    command("evaluate", *options, f"hydra.run.dir={whole}", "workers=2", "confirm=1")
    rows = lines(whole / "results.jsonl")
    assert [row["ratio"] for row in rows] == [t.ratio for t in read_targets(targets, Bench())]
    assert any(row["success"] for row in rows)
    for row in rows:
        ratio, efficiency, _ = ExactSimulator().simulate(Converter.from_json(row["best"]))
        error = max(abs(ratio - row["ratio"]), abs(efficiency - row["efficiency"]))
        assert row["success"] == (error <= 0.01)

    text = (whole / "results.jsonl").read_text()
    (whole / "results.jsonl").write_text(text[: len(text) // 2])
    done = command("evaluate", f"resume={whole}", "workers=1")
    assert [row["best"] for row in lines(whole / "results.jsonl")] == [row["best"] for row in rows]
    assert "NGSpice confirmed 1 of 1" in done.stdout

    command(
        "evaluate", "agent=random", *options, f"hydra.run.dir={whole.parent / 'blind'}", "workers=1"
    )
    command("report", f"runs={whole.parent}")
    table = (whole.parent / "report" / "tables.md").read_text()
    met = [sum(row["success"] for row in rows[start : start + 3]) / 3 for start in (0, 3)]
    assert f"| explore_plus | {met[0]:.0%} | {met[1]:.0%} |" in table
    assert "| random |" in table


def test_collect_resumes_without_duplicates_and_trains_a_prior(tmp_path):
    data, prior = tmp_path / "data", tmp_path / "prior"
    options = [f"output={data}", "sizes=[4,6]", "random=3000", "budget=10"]
    command("collect", *options, "edited=0")
    printed = command("collect", *options, "edited=3000", "searched=1").stdout
    samples, notes = read(data, Bench())
    assert [note["source"] for note in notes] == ["random", "edited", "searched"]
    assert "searched" in printed
    converters = [Converter.unpack(row).canonical() for row in samples.rows]
    assert len(set(converters)) == len(samples) == len(pq.read_table(data)) > 500
    assert [r.ratio for r in ExactSimulator().simulate_batch(converters)] == pytest.approx(
        samples.ratio, abs=1e-7
    )
    refused = command("collect", *options, "env.bench.source_v=12", status=2)
    assert "another bench" in refused.stderr

    command(
        "train_prior", f"data={data}", f"output={prior}", "steps=3", "batch=8", "model.layers=1"
    )
    assert json.loads((prior / "prior.json").read_text())["examples"] == len(samples)
    assert list(prior.glob("events.out.tfevents.*"))


def test_a_target_without_components_is_refused_before_any_file(tmp_path):
    options = ["agent=random", "env=converter", "env.ratio=2", "env.efficiency=0.9"]
    done = command("train", *options, "hydra.run.dir=run", cwd=tmp_path, status=2)
    assert "only agent=anneal" in done.stderr
    assert not list(tmp_path.iterdir())
