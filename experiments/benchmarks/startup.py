"""How long users wait for an import, for --help, and to hear of a mistyped option."""

from importlib.resources import files

from experiments.benchmarks.timing import Row, Tables, Timer, number, python, scratch, times

_IMPORTS = (
    "import time; a = time.{0}(); import gymnasium; b = time.{0}(); import circuit_gym; "
    "print(b - a, time.{0}() - b)"
)
_CLI = "from experiments.cli import main; main()"


def tables(timer: Timer) -> Tables:
    configs = sorted(each.name for each in files("conf").iterdir() if each.name.endswith(".yaml"))
    names = [name.removesuffix(".yaml") for name in configs if name != "command.yaml"]
    commands = {name: ["-m", f"experiments.{name}"] for name in names}
    commands["circuit-gym size"] = ["-c", _CLI, "size", "two_stage"]
    with scratch() as folder:
        script = _IMPORTS.format("process_time" if timer.cpu else "perf_counter")
        theirs, ours = map(float, python(["-c", script], folder).split())
        heading = "`import gymnasium`, seconds", "`import circuit_gym` adds", "ratio"
        yield "imports", heading, [(number(theirs), number(ours), times(ours / theirs))]
        base = timer.seconds(python, ["-c", "import hydra, gymnasium"], folder)

        def row(name: str, line: list[str]) -> Row:
            helped = timer.seconds(python, [*line, "--help"], folder)
            refused = timer.seconds(python, [*line, "bugdet=1"], folder, 2)
            ratio = times(base / max(helped, refused))
            return f"`{name}`", *map(number, [helped, refused, base]), ratio

        rows = (row(name, line) for name, line in commands.items() if timer.match in name)
        yield "startup", ("command", "`--help`, seconds", "mistyped", "baseline", "ratio"), rows
