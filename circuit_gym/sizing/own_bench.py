"""A deck that is its own bench, with .meas cards, a .control block or `measure:`."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from circuit_gym.errors import SimulationError
from circuit_gym.sizing.bench import Bench, Metrics
from circuit_gym.sizing.circuit import Circuit
from circuit_gym.sizing.space import Values
from circuit_gym.spice.deck import Deck
from circuit_gym.spice.guard import ANALYSES, vet, vet_commands
from circuit_gym.spice.hierarchy import Scope
from circuit_gym.spice.netlist import Card, File, read_cards

if TYPE_CHECKING:
    from circuit_gym.spice.session import Session

_PRINTED = re.compile(rb"stdout\s+([\w.]+)\s*=\s*([-+]?[\d.]+(?:e[-+]?\d+)?)", re.I)
_CHANGES_CIRCUIT = re.compile(r"(alter\w*|reset|options?|save|define)\b|set .*\btemp\b")


def script_of(top: Scope, commands: list[Card], circuit: Circuit, notes: list[str]) -> list[str]:
    """The commands that run a deck. Analysis cards that nothing runs become commands."""
    if circuit.measure:
        lines = [circuit.line("measure", index) for index in range(len(circuit.measure))]
        texts = ("\n" * (n - 1) + text for n, text in zip(lines, circuit.measure, strict=True))
        commands = [c for text in texts for c in read_cards(File(circuit.path, text), control=True)]
    script = vet_commands(commands, notes)
    names = {command.split()[0] for command in script}
    analyses = [card for card in top.cards if card.name[1:] in ANALYSES and card.name[0] == "."]
    if "run" in names or (names & ANALYSES and circuit.measure):
        return script
    # Each gets a command of its own, since `run` evaluates .meas for the last analysis only.
    extra = []
    for card in analyses:
        if card.name[1:] not in names:
            vet(card)
            expressions = [word for word in card.words if word.text[0] in "{'"]
            constants = {word: f"argument{card.line}_{word.start}" for word in expressions}
            text = "\n".join(f".csparam {name}={word.text}" for word, name in constants.items())
            top.items += read_cards(File(card.file.path, text))
            command = card.render({word: f"$&{name}" for word, name in constants.items()})[1:]
            extra += vet_commands(
                read_cards(File(card.file.path, "\n" * (card.line - 1) + command), True), notes
            )
    if not extra and not names & ANALYSES:
        raise circuit.error(
            ["netlist"], "a bench runs no analysis. Add one, or name measure: or amplifier:"
        )
    return script + extra if names & ANALYSES else extra + script


class OwnBench(Bench):
    def __init__(
        self, deck: Deck, conditions: Values, prefix: str, script: list[str], names: Sequence[str]
    ) -> None:
        super().__init__(deck, conditions)
        self.prefix, self.script, self.names = prefix, script, names
        # `reset` would undo our alterations, and the script's own would reach the next design.
        deck.fast &= not any(map(_CHANGES_CIRCUIT.match, script))
        self._variables = sorted(
            set(re.findall(r"\buser_\w+|(?<=^set )\w+", "\n".join(script), re.M)) - {"curplot"}
        )
        self.signature += "\n".join(script)
        named = re.findall(r"^(?:let|\.?meas\w* \w+) (\w+)", self.signature, re.M)
        self.declared = set(named)

    def measure(self, spice: "Session", values: Values) -> Metrics:
        found = self.everything(spice, values, self.names)
        return {self.prefix + name: value for name, (value, _) in found.items()}

    def everything(
        self, spice: "Session", values: Values, names: Sequence[str] | None = None
    ) -> dict[str, tuple[float, str]]:
        """The scalars of these names, or all, each with the plot that holds it if one does."""
        self.load(spice, values)
        spice.clear()
        before = set(spice.names("const"))
        try:
            printed = spice.script(self.script)
            found = {
                m[1].decode().lower(): (float(m[2]), "") for m in map(_PRINTED.match, printed) if m
            }
            for plot in reversed(spice.plots()):
                held = set(spice.names(plot)) - (before if plot == "const" else set())
                for name in held if names is None else held.intersection(names):
                    found.pop(name, None)
                    with suppress(SimulationError):
                        vector = spice.vector(f"{plot}.{name}")
                        if len(vector) == 1 and not vector[0].imag:
                            found[name] = float(vector[0].real), plot
        finally:  # what the script left behind must not reach the next design
            self._forget(spice, before)
        return {
            name: each
            for name, each in found.items()
            if (names is None or name in names) and math.isfinite(each[0])
        }

    def commands(self, spice: "Session", values: Values) -> list[str]:
        found = self.everything(spice, values, self.names)
        lines = list(self.script)
        for name, (_, plot) in found.items():
            if plot:
                lines += [
                    f"let verified = real({plot}.{name})",
                    f'echo "{self.prefix}{name} = $&verified"',
                ]
        return lines

    def verification(self, spice: "Session", values: Values) -> tuple[str, list[str]]:
        circuit, commands = super().verification(spice, values)
        # NGSpice prints a .meas under its own name, which lacks the bench's.
        for kind, name in re.findall(r"^\.meas\w* (\w+) (\w+)", circuit, re.M):
            if self.prefix and name in self.names:
                circuit += f".meas {kind} {self.prefix}{name} param='{name}'\n"
        return circuit, commands

    def _forget(self, spice: "Session", before: set[str]) -> None:
        made = set(spice.names("const")) - before
        spice.script(
            [*(f"unlet {name}" for name in made), *(f"unset {name}" for name in self._variables)]
        )
