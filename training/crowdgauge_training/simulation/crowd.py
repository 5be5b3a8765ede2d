"""Where everybody is at any moment: they come in at the gates, bunch at the barrier, and leave."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CYCLE_S = 200.0
BARRIER_Y_M = 7.6
WALL_Y_M = 27.0
GATES_X_M = (-11.0, 0.0, 11.0)
_FRONT_ROW_M = 0.35
_STAYING = 36
"""So many never leave, since a relative error means nothing in an empty room."""


@dataclass(frozen=True, eq=False)
class People:
    """Those who are present, an element each."""

    identity: NDArray[np.intp]
    floor_xy_m: NDArray[np.float64]
    height_m: NDArray[np.float64]
    walked_m: NDArray[np.float64]
    """Zero for someone who is standing."""
    leaving: NDArray[np.bool_]


class Crowd:
    """A pure function of time, repeating every `CYCLE_S`."""

    def __init__(self, seed: int, size: int = 330) -> None:
        rng = np.random.default_rng(seed)
        self._places = _standing_places(rng, size)
        gates_x = np.array(GATES_X_M)
        nearest = np.abs(self._places[:, :1] * 2 + rng.normal(0, 4, (size, 1)) - gates_x).argmin(axis=1)
        self._gates = np.column_stack(
            [gates_x[nearest] + rng.uniform(-1.3, 1.3, size), np.full(size, WALL_Y_M)]
        )
        self._speed = rng.uniform(1.0, 1.5, size)
        self._height = rng.normal(1.7, 0.08, size).clip(1.45, 1.95)
        self._sway = rng.uniform(0, 2 * np.pi, (size, 2))
        # First in stands in front and is last out, so that nobody walks through the crowd.
        rank = np.linspace(0, 1, size)
        self._enters_s = -28 + 100 * rank + rng.uniform(-3, 3, size)
        self._leaves_s = 152 - 48 * rank + rng.uniform(-2, 2, size)

    def at(self, time_s: float, spread: float = 1) -> People:
        """With a `spread` under 1, everybody presses towards the middle of the barrier."""
        middle = np.array([0, BARRIER_Y_M + _FRONT_ROW_M])
        places = np.minimum(middle + (self._places - middle) * spread, (np.inf, WALL_Y_M - 1))
        route = places - self._gates
        length_m = np.linalg.norm(route, axis=1)
        present_s = (time_s - self._enters_s) % CYCLE_S
        walked_in_m = present_s * self._speed
        walked_out_m = np.maximum(present_s - (self._leaves_s - self._enters_s), 0) * self._speed
        walked_in_m[:_STAYING], walked_out_m[:_STAYING] = np.inf, 0
        along_m = np.minimum(walked_in_m, length_m) - walked_out_m
        sway_m = 0.05 * np.sin(self._sway + time_s * 2 * np.pi * np.array([40, 29]) / CYCLE_S)
        floor_xy_m = self._gates + route * (along_m / length_m)[:, None] + sway_m
        here = np.flatnonzero(along_m > 0)
        walked_m = np.where(along_m < length_m, along_m, 0)
        return People(here, floor_xy_m[here], self._height[here], walked_m[here], walked_out_m[here] > 0)


def _standing_places(rng: np.random.Generator, size: int) -> NDArray[np.float64]:
    """Five to a square metre at the middle of the barrier, thinning out from there; the best place first."""
    candidates = rng.uniform((-12, _FRONT_ROW_M), (12, 17), (24_000, 2))
    remoteness = np.hypot(candidates[:, 0] * 0.75, candidates[:, 1])
    places = np.full((size, 2), np.inf)
    taken = 0
    for index in np.argsort(remoteness * rng.uniform(1, 1.6, len(candidates))):
        gap_m = 0.37 + 0.0075 * remoteness[index] ** 2
        if np.square(places - candidates[index]).sum(axis=1).min() > gap_m**2:
            places[taken] = candidates[index]
            taken += 1
            if taken == size:
                return np.asarray(places + np.array([0, BARRIER_Y_M]))
    raise ValueError(f"The floor has no room for {size} people.")
