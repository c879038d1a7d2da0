"""What an open-loop frequency response says about an amplifier."""

import cmath
import math
from collections.abc import Callable, Iterator

import numpy as np

from circuit_gym.errors import SimulationError

DB = 20 / math.log(10)


class Response:
    """A swept gain H(f), as its logarithm: nepers in the real part, radians in the imaginary.

    The phase is continuous. An inverting amplifier starts at -180°, so its margins are negative.
    """

    def __init__(self, frequencies: np.ndarray, gain: np.ndarray) -> None:
        if not gain.all():
            raise SimulationError("no_signal", "the input does not reach the output")
        self.frequencies, self.gain = frequencies, gain
        steps = gain.copy()
        steps[1:] /= gain[:-1]
        phase = np.arctan2(steps.imag, steps.real)
        if phase[0] > math.pi / 2:
            phase[0] -= 2 * math.pi
        # Past this, the sweep may have missed a peak, or which way the phase turned.
        self.too_coarse = bool(np.abs(phase[1:]).max() > 0.7 * math.pi)
        self.level, self.phase = np.log(np.abs(gain)), phase.cumsum()

    def metrics(self) -> dict[str, float]:
        """Gain, bandwidth and margins. Where there are several crossings, the worst counts."""
        dc, last = float(self.level[0]), float(self.level[-1])
        found = {"gain_db": dc * DB}
        for frequency, _ in self._crossings("real", dc - math.log(2) / 2):
            found["bandwidth_hz"] = frequency
            break
        if dc > 0 > last:
            unity = list(self._crossings("real", 0.0))
            found["unity_gain_hz"] = unity[0][0]
            found["phase_margin_deg"] = min(_phase_margin(log.imag) for _, log in unity)
        opposed = [log.real for _, log in self._crossings("imag", -math.pi)]
        found["gain_margin_db"] = -DB * max(opposed, default=last)
        return found

    def follower_damping(self, unity_gain_hz: float) -> float:
        """The least damping ratio among the poles of H / (1 + H): negative if it oscillates.

        The poles are those of a rational interpolant, in Loewner's form (Mayo and Antoulas, 2007).
        """
        ratio = self.frequencies / unity_gain_hz
        near = ((ratio > 0.01) & (ratio < 100)).nonzero()[0]
        near = near[:: max(1, len(near) // 20)]
        s, gain = 1j * ratio[near], self.gain[near]
        closed = gain / (1 + gain)
        left, right = np.r_[s[::2], -s[::2]][:, None], np.r_[s[1::2], -s[1::2]]
        at_left = np.r_[closed[::2], closed[::2].conj()][:, None]
        at_right = np.r_[closed[1::2], closed[1::2].conj()]
        loewner = (at_left - at_right) / (left - right)
        shifted = (left * at_left - right * at_right) / (left - right)
        u, sizes, vh = np.linalg.svd(loewner, full_matrices=False)
        order = int((sizes > 1e-9 * sizes[0]).sum())
        u, sizes, v = (
            u[:, :order].conj().T / sizes[:order, None],
            sizes[:order],
            vh[:order].conj().T,
        )
        poles, modes = np.linalg.eig(u @ shifted @ v)
        residues = (at_right @ v @ modes) * np.linalg.solve(modes, u @ at_left[:, 0])
        # A pole counts if it is inside the fitted band and no zero all but cancels it.
        real = (abs(poles) < 50) & (abs(residues) > 1e-5 * abs(poles))
        return float((-poles.real / abs(poles))[real].min(initial=1.0))

    def _crossings(self, part: str, level: float) -> Iterator[tuple[float, complex]]:
        """Each frequency at which the `part` of log H passes `level`, and log H there."""
        curve = self.level if part == "real" else self.phase
        above = curve > level
        for k in (above[1:] != above[:-1]).nonzero()[0].tolist():
            log_gain = self._between(k)
            a, b = self.frequencies[k : k + 2].tolist()
            at_a, at_b = float(curve[k]) - level, float(curve[k + 1]) - level
            for _ in range(30):  # false position, Illinois variant
                f = a * (b / a) ** (at_a / (at_a - at_b))
                log = log_gain(f)
                miss = getattr(log, part) - level
                if abs(miss) < 1e-8:
                    break
                a, at_a = (b, at_b) if miss * at_b < 0 else (a, at_a / 2)
                b, at_b = f, miss
            yield f, log

    def _between(self, k: int) -> Callable[[float], complex]:
        """log H between points k and k + 1.

        H is rational in f, so Thiele's continued fraction through ten points follows it, sharp
        resonances included, as closely as a sweep a hundred times as dense.
        """
        first = max(k - 4, 0)
        window = slice(first, k + 6)
        fs, terms = self.frequencies[window].tolist(), self.gain[window].tolist()
        start, log_start = terms[k - first], complex(self.level[k], self.phase[k])
        for i in range(1, len(fs)):
            f, term = fs[i - 1], terms[i - 1]
            for j in range(i, len(fs)):
                terms[j] = (fs[j] - f) / ((terms[j] - term) or 1e-100)
        levels = list(zip(fs[-2::-1], terms[-2::-1], strict=True))

        def log_gain(frequency: float) -> complex:
            value = terms[-1]
            for f, term in levels:
                value = term + (frequency - f) / (value or 1e-100)
            return log_start + cmath.log(value / start)

        return log_gain


def _phase_margin(phase: float) -> float:
    """A phase that leads where the gain falls through 0 dB comes of an inner loop that
    oscillates, so it counts as the lag that it equals."""
    return math.degrees(phase) + (180 if phase <= 0 else -180)
