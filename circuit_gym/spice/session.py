"""NGSpice inside this process, through PySpice. Only worker processes make a session.

NGSpice reports almost nothing through return codes, so each call here looks at what it printed
and at what it left behind, and raises a named SimulationError.
"""

import math
import os
import re
from collections.abc import Iterable

import numpy as np
from PySpice.Spice.NgSpice.Shared import NgSpiceShared, ffi

from circuit_gym.errors import SimulationError

_ERROR = re.compile(
    rb"error|fatal|aborted|no such|not available|can't find|could not find|unknown subckt", re.I
)
_NO_CONVERGENCE = re.compile(
    rb"converge|singular|timestep too small|stepping failed|iteration", re.I
)


class _Shared(NgSpiceShared):
    """PySpice's binding without its callbacks, which are slow and raise on harmless messages."""

    def __init__(self, library: str, printed: list[bytes]) -> None:
        self._file, self._printed = library, printed
        super().__init__()

    @property
    def library_path(self) -> str:
        return self._file

    def _init_ngspice(self, send_data: bool) -> None:
        def on_print(text: object, *_: object) -> int:
            self._printed.append(ffi.string(text))
            return 0

        self._on_print = ffi.callback("int (char *, int, void *)", on_print)
        # NGSpice cannot be used once it has asked to exit. The pool starts another worker.
        self._on_exit = ffi.callback("int (int, bool, bool, int, void *)", self._leave)
        null = ffi.NULL
        self._ngspice_shared.ngSpice_Init(self._on_print, null, self._on_exit, *[null] * 4)

    def _leave(self, *_: object) -> None:
        os.write(2, b"\n".join(line[7:] for line in self._printed if line.startswith(b"stderr")))
        os._exit(1)


class Session:
    """One loaded deck, which can be altered and analysed many times."""

    def __init__(self, library: str) -> None:
        self._printed: list[bytes] = []
        self._shared = _Shared(library, self._printed)
        self._api = self._shared._ngspice_shared
        self._deck: str | None = None
        self.command("set num_threads=1")

    def load(self, deck: str) -> None:
        """Make `deck` the current circuit. If it is already, it stays, with its alterations."""
        if deck == self._deck:
            return
        self.unload()
        lines = [ffi.new("char[]", line.encode()) for line in deck.split("\n")]
        self._printed.clear()
        self._deck = deck
        self._api.ngSpice_Circ(ffi.new("char *[]", [*lines, ffi.NULL]))
        try:
            self._check("bad_netlist")
        except SimulationError:
            self.unload()
            raise
        # The fallback that finds an operating point by a transient returns wrong answers.
        self.command("optran 1 1 1 0 0 0")

    def unload(self) -> None:
        """Free the current circuit, so that the next `load` starts afresh."""
        if self._deck is not None:
            self._api.ngSpice_Command(b"destroy all")
            self._api.ngSpice_Command(b"remcirc")
            self._deck = None

    def command(self, command: str) -> list[bytes]:
        """Run one command, and return the lines that it printed."""
        self._printed.clear()
        self._api.ngSpice_Command(command.encode())
        self._check("bad_command")
        return list(self._printed)

    def alter(self, values: Iterable[tuple[str, float]]) -> None:
        """Set device fields, each named like "m.x1.m3 w"."""
        self._printed.clear()
        for field, value in values:
            if not math.isfinite(value):
                raise SimulationError("bad_value", f"{field} = {value}")
            self._api.ngSpice_Command(f"alter {field}={value}".encode())
        self._check("bad_alter")

    def analyse(self, command: str) -> None:
        """Run an analysis. Earlier results go first, so they cannot pass for this one's."""
        self._api.ngSpice_Command(b"destroy all")
        self._api.ngSpice_Command(ffi.NULL)  # drops the command history, which only grows
        self._printed.clear()
        self._api.ngSpice_Command(command.encode())
        complaints = self._complaints()
        if any(b"aborted" in line or b"interrupted" in line for line in complaints):
            diverged = any(map(_NO_CONVERGENCE.search, complaints))
            name = "no_convergence" if diverged else "analysis_failed"
            raise SimulationError(name, _text(complaints[-3:]))
        if ffi.string(self._api.ngSpice_CurPlot()) == b"const":
            raise SimulationError("analysis_failed", _text(complaints[-3:]))

    def vector(self, name: str) -> np.ndarray:
        """A copy of a vector of the last analysis."""
        info = self._find(name)
        if info.v_compdata:
            values = np.frombuffer(ffi.buffer(info.v_compdata, 16 * info.v_length), complex)
        else:
            values = np.frombuffer(ffi.buffer(info.v_realdata, 8 * info.v_length), float)
        if not np.isfinite(values).all():
            raise SimulationError("not_finite", name)
        return values.copy()

    def scalar(self, name: str) -> float:
        """The first value of a real vector, or a device value such as "@m.x1.m3[vdsat]"."""
        value: float = self._find(name).v_realdata[0]
        if not math.isfinite(value):
            raise SimulationError("not_finite", name)
        return value

    def _find(self, name: str):  # type: ignore[no-untyped-def]  # a cffi struct
        info = self._api.ngGet_Vec_Info(name.encode())
        if not info or not info.v_length:
            raise SimulationError("missing_vector", name)
        return info

    def _complaints(self) -> list[bytes]:
        return [line[7:] for line in self._printed if line.startswith(b"stderr")]

    def _check(self, name: str) -> None:
        complaints = self._complaints()
        if any(map(_ERROR.search, complaints)):
            raise SimulationError(name, _text(complaints[:6]))


def _text(lines: list[bytes]) -> str:
    return " ".join(b" ".join(lines).decode(errors="replace").split())
