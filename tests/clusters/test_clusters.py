"""Commands on two real Ray nodes and on submitit's local executor, against one process."""

import json
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from tests.helpers import command

LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or the head reports that it will not report
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or 127.0.0.1 is swapped for the outward address
}
NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "dashboard_agent_listen_port": 0}
QUICK_TO_MOURN = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}

RAY, SUBMITIT = "hydra/launcher=ray", "hydra/launcher=submitit_local"
TRAIN = ["env=two_stage", "budget=40", "datasheet=false"]
GOALS = ["env=goal", "agent=random", "targets=specs.jsonl", "budget=100"]
COLLECT = ["sizes=[4,5]", "random=25000", "edited=25000", "per_cell=1", "searched=2", "budget=5"]


@pytest.fixture(scope="module")
def nodes():
    # Pytest's own folders have names too long for Ray's sockets.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        own = {"RAY_AUTH_TOKEN": secrets.token_hex(), "RAY_TMPDIR": home}
        for name, value in (LOOPBACK_ONLY | own).items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            with pytest.MonkeyPatch.context() as starting:
                starting.setenv("HOME", home)  # without this file, it asks which cloud it is in
                Path(home, "ray_bootstrap_config.yaml").write_text("{}")
                head = {"include_dashboard": False, "_system_config": QUICK_TO_MOURN}
                cluster.add_node(**NODE, **head)
            cluster.add_node(**NODE)
            assert cluster.address.startswith("127.0.0.1:")
            patch.setenv("RAY_ADDRESS", cluster.address)
            yield cluster
        finally:
            cluster.shutdown()


@pytest.fixture(params=[RAY, SUBMITIT])
def launcher(request):
    if request.param == RAY:
        request.getfixturevalue("nodes")
    return request.param


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Where commands start, and which all their paths are relative to."""
    folder = tmp_path_factory.mktemp("clusters")
    specs = [{"specs": {"gain_db": {"min": 50 + 5 * step}}} for step in range(12)]
    (folder / "specs.jsonl").write_text("\n".join(map(json.dumps, specs)))
    command("train", "agent=random", *TRAIN, "hydra.run.dir=alone/train", cwd=folder)
    command("evaluate", *GOALS, "workers=1", "hydra.run.dir=alone/goals", cwd=folder)
    command("collect", *COLLECT, "workers=1", "output=alone/data", cwd=folder)
    return folder


def results(folder):
    """Each target's line and netlists."""
    paths = [folder / "results.jsonl", folder / "models.lib", *folder.glob("designs/*/*")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_a_sweep_matches_and_one_refused_job_stops_no_other(launcher, home):
    sweep = f"sweep-{launcher.partition('=')[2]}"
    options = ["-m", launcher, "agent=explore,random", *TRAIN, f"hydra.sweep.dir={sweep}"]
    done = command("train", *options, cwd=home, status=2)
    assert "error: agent=explore cannot work on env=two_stage" in done.stderr
    (history,) = (home / sweep).glob("*/history.csv")
    assert history.read_text() == (home / "alone/train/history.csv").read_text()


def test_collect_matches(launcher, home, tmp_path):
    command("collect", launcher, *COLLECT, "workers=2", f"output='{tmp_path}'", cwd=home)
    table = pq.read_table(tmp_path)
    assert table.equals(pq.read_table(home / "alone/data"))
    assert set(table["source"].to_pylist()) == {"random", "edited", "searched"}
    assert not list(tmp_path.glob(".submitit*"))


def test_goals_on_two_processes_match(home):
    command("evaluate", *GOALS, "workers=2", "hydra.run.dir=two", cwd=home)
    assert results(home / "two") == results(home / "alone/goals")


def test_a_mistake_found_on_a_worker_is_a_short_message(launcher, home, tmp_path):
    targets = [{"components": ["Sa", "Sb", "L"]}, {}]  # random needs components
    lines = [json.dumps(each | {"ratio": 0.684, "efficiency": 0.93}) for each in targets]
    (tmp_path / "targets.jsonl").write_text("\n".join(lines))
    options = [launcher, "agent=random", "budget=5", "targets=targets.jsonl", "hydra.run.dir=run"]
    done = command("evaluate", *options, "workers=1", cwd=tmp_path, status=2)
    assert done.stderr.splitlines()[-1].startswith("error: the target has no components")
    assert json.loads((tmp_path / "run/results.jsonl").read_text())["ratio"] == 0.684


def test_evaluate_outlives_a_lost_machine(launcher, home, tmp_path, request):
    line = [sys.executable, "-m", "experiments.evaluate", launcher, *GOALS, "workers=2"]
    run = psutil.Popen([*line, f"hydra.run.dir='{tmp_path}'"], cwd=home, stderr=subprocess.PIPE)
    written = tmp_path / "results.jsonl"
    while not (written.exists() and written.read_text()):
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.02)
    if launcher == RAY:
        (node,) = request.getfixturevalue("nodes").worker_nodes
        machine = psutil.Process(node.all_processes["raylet"][0].process.pid)
    else:
        machine = min(run.children(), key=lambda each: (each.create_time(), each.pid))
    for each in [machine, *machine.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    assert written.read_text().count("\n") < 12
    errors = run.communicate(timeout=300)[1]
    assert run.returncode == 0, errors
    assert results(tmp_path) == results(home / "alone/goals")


def test_a_cluster_that_is_not_there_is_refused_before_any_file(tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    done = command("collect", RAY, "output=data", cwd=tmp_path, status=2)
    assert "RAY_ADDRESS" in done.stderr
    assert not list(tmp_path.iterdir())
