"""The speed command covers the product and writes its tables. No test holds it to a time."""

import re

import gymnasium

from experiments.benchmarks import agents, commands, envs
from tests.helpers import ROOT, command


def test_every_env_agent_and_command_has_a_row():
    ours = {name for name in gymnasium.registry if name.startswith("CircuitGym/")}
    assert {case.name for case in envs.CASES} == ours
    named = {path.stem for path in (ROOT / "conf" / "agent").glob("*.yaml")}
    assert {case.agent for case in agents.CASES} == named
    named = {path.stem for path in (ROOT / "conf").glob("*.yaml")} - {"command", "speed", "report"}
    assert {case.line.split()[0] for case in commands.COMMANDS} == named


def test_a_page_keeps_its_text_and_gets_new_tables(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before.\n\n<!-- circuits -->\n| stale |\n| --- |\n\nAfter.\n")
    options = ["only=[circuits,memory]", "match=reloaded", "scale=0.001", f"output={page}"]
    command("speed", *options, cwd=tmp_path)
    assert "stale" in page.read_text()  # no row of that table matched
    command("speed", "only=circuits", "match=ota", "scale=0.1", f"output={page}", cwd=tmp_path)
    before, circuits, after, memory = page.read_text().split("\n\n")
    assert (before, after) == ("Before.", "After.")
    assert "stale" not in circuits
    assert "| `filter`, reloaded | 200 | simulator |" in memory
    ours, theirs, ratio = (
        float(cell.replace(",", "")) for cell in re.findall(r" ([\d,.]+)×? (?=\|)", circuits)
    )
    assert abs(ratio * theirs / ours - 1) < 0.06
