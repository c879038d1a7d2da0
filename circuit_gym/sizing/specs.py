"""Specs, their margins, and the figure of merit (FOM)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

# A margin of 1 is this far past the limit. Other metrics are compared by ratio.
_LINEAR_UNITS = {"_db": 20.0, "_deg": 45.0, "saturation_margin_v": 0.25, "damping": 0.5}

# The pole fit runs only for designs whose shortfalls add up to less than this, and the step
# responses only for designs that miss nothing else.
NEAR_FOR_DAMPING = 0.6
MIN_DAMPING = 0.1
FOLLOWER_METRICS = ("follower_damping", "follower_error")


@dataclass(frozen=True)
class Limit:
    """One side of a spec: `sign` is 1 for a minimum and -1 for a maximum."""

    metric: str
    value: float
    sign: int

    @cached_property
    def _scale(self) -> tuple[float | None, float, float]:
        """The unit of a linear margin. Failing that, a ratio's knee, and the limit's own level."""
        units = (unit for ending, unit in _LINEAR_UNITS.items() if self.metric.endswith(ending))
        knee = abs(self.value) / 1000
        return next(units, None if knee else 1.0), knee, knee and math.asinh(self.value / knee)

    def margin(self, metrics: Mapping[str, float]) -> float:
        """Zero at the limit, positive on its good side, and -inf if the metric is missing."""
        measured = metrics.get(self.metric)
        if measured is None:
            return -math.inf
        unit, knee, level = self._scale
        if unit:
            return self.sign * (measured - self.value) / unit
        # Like the log of the ratio, but defined, and still rising, through zero and below it.
        margin = self.sign * (math.asinh(measured / knee) - level)
        return margin or self.sign * (measured - self.value)  # rounding must not hide a miss

    def moved(self, margin: float) -> "Limit":
        """The limit that a metric with this margin just meets."""
        unit, knee, level = self._scale
        if unit:
            return replace(self, value=self.value + self.sign * margin * unit)
        return replace(self, value=knee * math.sinh(level + self.sign * margin))


def shortfall(margin: float) -> float:
    """0 for a limit that is met, and rising toward 1 without ever going flat."""
    if margin >= 0:
        return 0.0
    return 1.0 if margin == -math.inf else margin / (margin - 1)


DAMPED = Limit("follower_damping", MIN_DAMPING, 1)
SETTLED = Limit("follower_error", 1.0, -1)


@dataclass(frozen=True)
class Specs:
    limits: tuple[Limit, ...]
    follower: bool  # whether the design must also be stable as a follower

    def __reduce__(self) -> tuple[Any, ...]:
        """A goal goes to the simulator with each design, and is built there only once."""
        limits = tuple([(limit.metric, limit.value, limit.sign) for limit in self.limits])
        return _rebuilt, (limits, self.follower)

    @property
    def failed_fom(self) -> float:
        """The FOM of a failed simulation, which is below that of any design."""
        return -(len(self.limits) + self.follower + 1.0)

    def written(self) -> dict[str, dict[str, float]]:
        """As a circuit file or a targets file has them."""
        found: dict[str, dict[str, float]] = {}
        for limit in self.limits:
            found.setdefault(limit.metric, {})["min" if limit.sign > 0 else "max"] = limit.value
        return found

    def shortfall(self, metrics: Mapping[str, float]) -> float:
        """The sum over the user's limits."""
        return sum([shortfall(limit.margin(metrics)) for limit in self.limits])

    def instability(self, metrics: Mapping[str, float]) -> float:
        """0 for a design that is damped and settles, and 1 for one that was not checked."""
        damping = shortfall(DAMPED.margin(metrics))
        return 0.95 * damping + 0.05 * (1.0 if damping else shortfall(SETTLED.margin(metrics)))

    def fom(self, metrics: Mapping[str, float]) -> float:
        total = self.shortfall(metrics)
        if self.follower:
            # Stability earns its credit gradually, so there is no cliff where its checks begin.
            credit = max(0.0, 1 - total / NEAR_FOR_DAMPING)
            total += (1 - credit) + credit * self.instability(metrics)
        return 0.0 - total

    def margins_of(self, goal: "Specs") -> list[float]:
        """For each of these limits, the margin of a metric that just meets the goal's."""
        values = {(limit.metric, limit.sign): limit.value for limit in goal.limits}
        return [each.margin({each.metric: values[each.metric, each.sign]}) for each in self.limits]

    def bounded_margins(self, metrics: Mapping[str, float]) -> list[float]:
        """Each limit's margin, squashed to -1..1, and then minus the instability."""
        margins = [limit.margin(metrics) for limit in self.limits]
        bounded = [shortfall(-margin) - shortfall(margin) for margin in margins]
        return [*bounded, -self.instability(metrics) if self.follower else 0.0]


@lru_cache(1024)
def _rebuilt(limits: tuple[tuple[str, float, int], ...], follower: bool) -> Specs:
    return Specs(tuple(Limit(*limit) for limit in limits), follower)
