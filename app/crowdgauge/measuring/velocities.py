"""How fast, and which way, the people of each zone move."""

import math

import numpy as np
from numpy.typing import NDArray

from crowdgauge.measuring.crossings import UNCALIBRATED
from crowdgauge.measuring.floor import Floor
from crowdgauge.measuring.flow import Step
from crowdgauge.readings import AGAINST, DIRECTION, SPEED, TOGETHER, WRONG_WAY, Figures, Status, Unknown

_SMOOTHED_S = 1.0
"""Velocities are averaged before their size is taken, so that shaking and noise cancel."""
_MOVING_PX_S, _SOMEBODY, _MOVING_SHARE = 5.0, 0.5, 0.2
_NOBODY = Unknown(Status.NOBODY, "Nobody is seen to move there.")


class Velocities:
    def __init__(self, grid: tuple[int, ...]) -> None:
        self.grid, self._weight = grid, 0.0
        self._sums = np.zeros((6, math.prod(grid)), np.float32)
        """For each cell: its people, and those times their velocity on the screen; the same on the floor."""

    def follow(self, step: Step, floor: Floor | None) -> None:
        share, on_floor, moved_m = (
            1 - math.exp(-step.seconds / _SMOOTHED_S),
            np.zeros(len(step.cells), bool),
            0 * step.shift_xy,
        )
        if floor:
            (from_m, from_m2), (to_m, to_m2) = (
                floor.under_heads(each / step.size_wh)
                for each in (step.from_xy, step.from_xy + step.shift_xy)
            )
            on_floor[:] = (from_m2 > 0) & (to_m2 > 0)
            moved_m = np.where(on_floor[:, None], to_m - from_m, 0)
        self._weight += share * (1 - self._weight)
        self._sums *= 1 - share
        parts = [
            np.ones(len(step.cells)),
            *step.shift_xy.T / step.seconds,
            on_floor,
            *moved_m.T / step.seconds,
        ]
        self._sums[:, step.cells] += share * step.people * np.array(parts)

    def figures(self, shares: NDArray[np.float32], calibrated: bool, one_way_deg: float | None) -> Figures:
        """Directions are on the screen, in degrees clockwise from upwards."""
        own = np.flatnonzero(shares.ravel() * self._sums[0] > 1e-5)
        people, across, down, measured, *on_floor = self._sums[:, own] * shares.ravel()[own] / self._weight
        figures: dict[str, float | Unknown] = dict.fromkeys(
            (SPEED, TOGETHER), _NOBODY if calibrated else UNCALIBRATED
        )
        if measured.sum() >= _SOMEBODY:
            figures[SPEED] = float(np.hypot(*on_floor).sum() / measured.sum())
            figures[TOGETHER] = float(np.hypot(*np.sum(on_floor, axis=1)) / measured.sum())
        angles, moving = np.arctan2(across, -down), people * (np.hypot(across, down) > _MOVING_PX_S * people)
        if one_way_deg is not None:
            figures[WRONG_WAY] = float(moving @ (np.cos(angles - math.radians(one_way_deg)) < -0.5))
        if moving.sum() < max(_SOMEBODY, _MOVING_SHARE * people.sum()):
            return figures | dict.fromkeys((DIRECTION, AGAINST), _NOBODY)
        axis = float(np.angle(moving @ np.exp(2j * angles))) / 2
        against = float(moving @ (np.cos(angles - axis) < 0) / moving.sum())
        return figures | {
            DIRECTION: (math.degrees(axis) + 180 * (against > 0.5)) % 360,
            AGAINST: max(min(against, 1 - against), 0),
        }
