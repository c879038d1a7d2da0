import json
import subprocess
import sys

from tests.helpers import GOOD, command

DESIGN = GOOD["two_stage"]


def test_each_line_gets_an_answer_and_bad_ones_their_own(tmp_path):
    lines = [
        json.dumps({"id": 7, "parameters": DESIGN}),
        "",
        "{not json",
        json.dumps({"parameters": DESIGN | {"c_miler": 1}}),
        json.dumps({"parameters": DESIGN | {"w_pair": 5}}),
        json.dumps({"parameters": DESIGN | {"r_zero": float("nan")}}),
        json.dumps({"parameters": DESIGN | {"c_miller": f"{DESIGN['c_miller'] * 1e12:.2f}pF"}}),
    ]
    (tmp_path / "in.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    done = command("simulate", "input=in.jsonl", "output=out.jsonl", cwd=tmp_path, status=2)
    first, *errors, last = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert first == {"id": 7} | last
    assert (last["parameters"], last["meets_spec"]) == (DESIGN, True)
    assert [error["line"] for error in errors] == [3, 4, 5, 6]
    assert "Did you mean c_miller" in errors[1]["error"]
    assert "outside its range" in errors[2]["error"]
    assert "in.jsonl, line 3: not JSON" in done.stderr
    assert (
        "overwrite"
        in command("simulate", "input=in.jsonl", "output=./in.jsonl", cwd=tmp_path, status=2).stderr
    )
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out.jsonl"}


def test_a_program_can_ask_one_line_at_a_time():
    line = [sys.executable, "-m", "experiments.simulate"]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        print(json.dumps({"parameters": DESIGN}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["fom"] == 0


def test_a_path_that_hydra_would_refuse(tmp_path):
    (tmp_path / "Zoë's designs (2).jsonl").write_text(json.dumps({"parameters": DESIGN}))
    done = command("simulate", "input=Zoë's designs (2).jsonl", cwd=tmp_path)
    assert json.loads(done.stdout)["meets_spec"]
