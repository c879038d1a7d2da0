"""A model of every metric, and a trust region: sizing in tens of simulations.

RL and CMA-ES learn from the FOM alone. Each simulation gives every margin, though, and each is
smooth in the logarithms of the parameters, so a few points say where all of them are met.
"""

import numpy as np
from pydantic import PositiveFloat
from threadpoolctl import threadpool_limits

from agents.base import Settings
from agents.blackbox.cube import Cube
from agents.blackbox.gaussian import Gaussian
from circuit_gym.ledger import Ledger
from circuit_gym.problem import Outcome
from circuit_gym.sizing.specs import DAMPED, SETTLED, Limit

H = dict(
    sharp=20.0,
    squash=0.5,
    starts=6,
    iters=14,
    grow=1.4,
    shrink=0.85,
    rmax=0.6,
    rmin=0.02,
    init=1.0,
    jitter=0.7,
    gain=0.004,
    rel=0.05,
    spread=0.5,
    missing=-2.0,
)


class Surrogate(Settings):
    warm: bool = False  # start from the netlist's own values
    radius: PositiveFloat = 0.4  # of the first trust region, in a cube from -1 to 1
    neighbours: PositiveFloat = 6  # points that the model is fitted to, for each parameter
    patience: PositiveFloat = 4  # steps with no progress before a restart, for each parameter

    def run(self, ledger: Ledger, seed: int) -> None:
        cube, rng = Cube(ledger), np.random.default_rng(seed)
        space = cube.problem.space
        written = space.positions([cube.problem.assembly.start(space)])[0]
        search = Search(self, cube, rng)
        with threadpool_limits(1):
            search.climb(search.scatter(written if self.warm else cube.start(rng)))
            search.persist()


class Search:
    """The designs simulated so far, and the steps that add to them."""

    def __init__(self, settings: Surrogate, cube: Cube, rng: np.random.Generator) -> None:
        self._settings, self._cube, self._rng = settings, cube, rng
        self._problem, self._size = cube.problem, cube.size
        self._space = self._problem.space
        self._goal: list[Limit] = []  # an objective, as a limit just beyond the best so far
        self._positions = np.empty((0, self._size))
        self._outcomes: list[Outcome] = []
        self._epochs = np.empty(0, int)  # how many corners were binding, for each point
        self._margins = self._measure([])
        self._tried: set[tuple[float, ...]] = set()

    def add(self, positions: np.ndarray, outcomes: list[Outcome]) -> None:
        """Learn from simulations, new or old."""
        self._positions = np.r_[self._positions, positions]
        self._outcomes += outcomes
        self._epochs = np.r_[self._epochs, [self._cube.binding] * len(outcomes)]
        self._margins = np.r_[self._margins, self._measure(outcomes)]

    def scatter(self, centre: np.ndarray) -> int:
        """Simulate `centre` and enough points around it for a linear model. Returns the best."""
        count = round(H["init"] * self._size) + 2
        offsets = self._rng.uniform(-H["spread"], H["spread"], (count, self._size))
        offsets[0] = 0
        indices = [self._simulate(point) for point in centre + offsets]
        return max(indices, key=self._merit)

    def persist(self) -> None:
        """Start again, by turns near the best design and anywhere."""
        while True:
            best = int(_softmin(np.nan_to_num(self._margins, nan=1.0))[0].argmax())
            self.climb(self.scatter(self._rng.uniform(-0.6, 0.6, self._size)))
            if self._goal:
                self.climb(best, 0.1)

    def climb(self, centre: int, radius: float | None = None) -> None:
        """Take steps from the point with this index, until they stop helping."""
        radius, stalled = radius or self._settings.radius, 0
        mark = self._merit(centre)
        while stalled < self._settings.patience * max(self._size, 4):
            new = self._simulate(self._propose(centre, radius))
            changed = self._epochs[new] != self._epochs[centre] or self._raise_goal(new)
            if changed or self._merit(new) > self._merit(centre):
                centre, radius = new, min(radius * H["grow"], H["rmax"])
            else:
                radius = max(radius * H["shrink"], H["rmin"])
            stalled += 1
            if changed or self._merit(centre) > mark + max(H["gain"], H["rel"] * abs(mark)):
                mark, stalled = self._merit(centre), 0

    def _simulate(self, position: np.ndarray) -> int:
        designs = self._space.designs(position[None])
        self._tried.add(designs[0])
        self.add(self._space.positions(designs), self._cube.outcomes(designs))
        return len(self._outcomes) - 1

    def _propose(self, centre: int, radius: float) -> np.ndarray:
        """The untried design in the trust region whose worst margin is predicted to be best."""
        origin = self._positions[centre]
        distances = ((self._positions - origin) ** 2).sum(1)
        near = np.argsort(distances)[: round(self._settings.neighbours * max(self._size, 4))]
        margins = self._margins[near]
        relevant = np.nan_to_num(margins, nan=np.inf).min(0) < 0
        relevant[: len(self._problem.specs.limits)] = np.isfinite(margins).any(0)[
            : len(self._problem.specs.limits)
        ]
        relevant[-1] |= not relevant.any()
        model = Gaussian(self._positions[near] - origin, margins[:, relevant], self._epochs[near])
        # A coarse parameter must be able to reach its next value, however small the region.
        gaps = self._space.gaps(origin)
        coarse = gaps > radius / 4
        reach = np.maximum(radius, 0.6 * gaps * (self._rng.random((H["starts"], self._size)) < 0.3))
        low, high = np.maximum(-reach, -1 - origin), np.minimum(reach, 1 - origin)
        steps = np.clip(H["jitter"] * reach * self._rng.uniform(-1, 1, reach.shape), low, high)
        steps = _ascend(model, steps, low, high, reach, H["iters"])
        if coarse.any() and not coarse.all():
            steps = self._snap(origin + steps) - origin
            low, high = (np.where(coarse, steps, end) for end in (low, high))
            steps = _ascend(model, steps, low, high, reach * ~coarse / 2, H["iters"] // 2)
        points = self._snap(origin + steps)
        ranked = points[np.argsort(-_softmin(model.predict(points - origin))[0])]
        for point, design in zip(ranked, self._space.designs(ranked), strict=True):
            if design not in self._tried:
                return point
        return origin + np.maximum(radius, gaps) * self._rng.uniform(-1, 1, self._size)

    def _snap(self, positions: np.ndarray) -> np.ndarray:
        return self._space.positions(self._space.designs(positions))

    def _measure(self, outcomes: list[Outcome]) -> np.ndarray:
        """A row of margins for each outcome, NaN where unmeasured, and last one for measuring."""
        specs = self._problem.specs
        limits = [*specs.limits, *self._goal, *([DAMPED, SETTLED] if specs.follower else [])]
        raw = np.array([[limit.margin(o.metrics) for limit in limits] for o in outcomes]).reshape(
            -1, len(limits)
        )
        margins = H["squash"] * np.arcsinh(np.where(np.isfinite(raw), raw, np.nan) / H["squash"])
        if specs.follower:
            margins[:, -1] = margins[:, -1].clip(-1, 1) / 4
        missing = np.isnan(margins[:, : len(specs.limits) + len(self._goal)]).sum(1)
        return np.c_[margins, np.where(missing, H["missing"], 1.0)]

    def _merit(self, index: int) -> float:
        margins = self._margins[index]
        if np.isnan(margins[:-1]).all():
            return -100.0
        known = margins[:-1][np.isfinite(margins[:-1])]
        return float(_softmin(known[None])[0][0]) + min(margins[-1], 0.0)

    def _raise_goal(self, index: int) -> bool:
        """After a design that meets the specs and betters the objective, ask for more."""
        outcome, name = self._outcomes[index], self._problem.objective
        value = outcome.metrics.get(name or "")
        if name is None or value is None or outcome.score < 0:
            return False
        if self._goal and self._problem.rank(outcome)[-1] <= self._record:
            return False
        self._record = self._problem.rank(outcome)[-1]
        self._goal = [self._problem.bar(outcome)]
        self._margins = self._measure(self._outcomes)
        return True


def _softmin(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A smooth minimum of each row, and each margin's share in it."""
    least = margins.min(1, keepdims=True)
    sharpness = H["sharp"] / np.maximum(0.25, -4 * least)
    shares = np.exp(sharpness * (least - margins))
    total = shares.sum(1, keepdims=True)
    return (least - np.log(total) / sharpness)[:, 0], shares / total


def _ascend(
    model: Gaussian,
    steps: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    reach: np.ndarray,
    count: int,
) -> np.ndarray:
    """Projected gradient ascent with momentum, from each row, in strides that shrink."""
    heading = np.zeros_like(steps)
    for stride in np.geomspace(0.6, 0.03, count):
        slope = model.gradient(_softmin(model.predict(steps))[1]) * (reach > 0)
        slope[((steps <= low) & (slope < 0)) | ((steps >= high) & (slope > 0))] = 0
        heading = 0.5 * heading + slope / (np.abs(slope).max(1, keepdims=True) + 1e-12)
        steps = np.minimum(np.maximum(steps + stride * reach * heading, low), high)
    return steps
