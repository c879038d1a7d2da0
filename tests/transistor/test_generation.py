"""The commands on env=transistor."""

import csv
import json

import pytest

from agents.search import MCTS, mcts
from circuit_gym.topology.transistor.netlist import read_netlist, write_netlist
from circuit_gym.topology.transistor.problem import TransistorProblem
from tests.helpers import command, train
from tests.search.toy import search
from tests.transistor.schematics import MILLER, OTA, circuit, legal, same


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_run_writes_its_distinct_legal_circuits_resumes_and_is_reported(tmp_path):
    options = "env=transistor", "env.devices=[4,9]", "env.masks=false", "budget=40"
    result = train(run := tmp_path / "explore", "agent=explore", *options)
    generated = [circuit(row["circuit"]) for row in rows(run / "history.csv")]
    distinct = {each for each in generated if legal(each.to_json())}
    written = [read_netlist(run / row["file"]) for row in rows(run / "circuits.csv")]
    assert len(generated) == 40 > len(distinct) == len(list((run / "circuits").iterdir())) > 5
    assert set(written) == distinct
    assert not any(same(one, other) for i, one in enumerate(written) for other in written[:i])
    assert result["generated"]["in_range"] > 30  # the prior is told the size

    history = (run / "history.csv").read_bytes()
    (run / "history.csv").write_bytes(history[: len(history) // 2])
    (run / "result.json").unlink()
    command("train", f"resume={run}")
    assert (run / "history.csv").read_bytes() == history
    assert json.loads((run / "result.json").read_text())["generated"] == result["generated"]

    train(tmp_path / "random", "agent=random", *options, "seed=1", "env.masks=true")
    command("report", f"runs={tmp_path}")
    (row,) = rows(tmp_path / "report" / "transistors_1.csv")
    lawful = sum(legal(each.to_json()) for each in generated)
    assert (row["legal"], row["distinct"]) == (
        f"{lawful / 40:.1%}",
        f"{len(distinct) / lawful:.1%}",
    )
    (row,) = rows(tmp_path / "report" / "transistors_2.csv")
    assert (row["legal"], row["new"]) == ("100.0%", "")  # it has no prior, so nothing is known


def test_a_prior_learns_a_folder_and_knows_what_is_not_new(tmp_path):
    for name, text in [("opamp/ota.cir", OTA), ("miller.cir", MILLER)]:
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_text(write_netlist(circuit(text)))
    small = "model.layers=1", "model.width=32", "model.hidden=64", "model.attention=16"
    options = "env=transistor", "data=data", "output=prior", "steps=150", "batch=8"
    command("train_prior", *options, *small, "model.learning_rate=0.02", cwd=tmp_path)
    options = "agent=one_shot", "env=transistor", f"agent.prior.path={tmp_path / 'prior'}"
    result = train(tmp_path / "run", *options, "env.family=opamp", "env.devices=[5,5]")
    assert read_netlist(tmp_path / "run" / "best.cir") == circuit(OTA)
    assert (result["generated"]["distinct"], result["generated"]["new"]) == (1, 0)
    refusal = command("train", *options, "env.family=bandgap", cwd=tmp_path, status=2)
    assert "none of the family bandgap" in refusal.stderr


@pytest.mark.parametrize(("family", "inputs"), [("opamp", True), ("bandgap", False)])
def test_the_shipped_prior_follows_the_family(family, inputs, tmp_path):
    train(tmp_path, "agent=sample_filter", "env=transistor", f"env.family={family}", "budget=30")
    circuits = [row["circuit"] for row in rows(tmp_path / "history.csv")]
    assert sum(("VIN2" in text) == inputs for text in circuits) >= 27


def test_dropping_old_rollouts_does_not_change_the_search(monkeypatch):
    def generated():
        problem, asked = TransistorProblem((3, 6)), []
        score = problem.evaluate
        problem.evaluate = lambda designs: asked.extend(map(str, designs)) or score(designs)
        search(MCTS(), problem, 25)
        return asked

    kept = generated()
    monkeypatch.setattr(mcts, "SPARE_NODES", 10)
    assert generated() == kept


def test_simulate_judges_devices_and_tokens():
    lines = [
        {"devices": circuit(OTA).to_json()},
        {"tokens": ["Resistor.P", "vdd", "on", "VDD", "on"]},
        {"devices": [["nmos", "a", "b"]]},
    ]
    text = "".join(f"{json.dumps(line)}\n" for line in lines)
    done = command("simulate", "env=transistor", "env.devices=[10,20]", stdin=text, status=2)
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert (first["reward"], second["reason"]) == (0.25, "shorted_supplies")
    assert "device 1 needs a net for each of D, G, S, B" in third["error"]
