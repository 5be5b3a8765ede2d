"""A zone's figures from a density map."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge.reading import Figures
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.geometry import Polygon, cell_shares

PEAK_SIDE_M = 2.0
_BINS_PER_SIDE = 6
_MAX_BINS = 600
"""Along one side of a zone. Beyond 200 m the bins grow instead."""
_FULL_ENOUGH = 0.75
"""Of the square: in a sliver at a zone's edge, one head would be a crush."""


class Gauge:
    """Holds all that does not change from frame to frame."""

    def __init__(self, shares: NDArray[np.float32], calibration: Calibration | None) -> None:
        self.shares, self.area_m2 = shares, 0.0
        if calibration is None:
            return
        rows, columns = shares.shape
        centres_xy = np.stack(
            np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows), axis=-1
        )
        stand_xy_m, frame_m2 = calibration.floor.under_heads(centres_xy)
        cell_m2 = shares * frame_m2 / shares.size
        self._measured, self.area_m2 = cell_m2 > 0, float(cell_m2.sum())
        if self.area_m2:
            stand_xy_m = stand_xy_m[self._measured] - stand_xy_m[self._measured].min(axis=0)
            bins_xy = (stand_xy_m / max(PEAK_SIDE_M / _BINS_PER_SIDE, stand_xy_m.max() / _MAX_BINS)).astype(
                int
            )
            self._floor_grid = tuple(bins_xy.max(axis=0) + 1)
            self._bins = np.ravel_multi_index(tuple(bins_xy.T), self._floor_grid)
            square_m2 = self._per_square(cell_m2[self._measured])
            self._full = square_m2 >= _FULL_ENOUGH * min(PEAK_SIDE_M**2, square_m2.max())
            self._square_m2 = square_m2[self._full]

    def read(self, cells: NDArray[np.float32], typed_area_m2: float | None = None) -> Figures:
        """What lies near the horizon is counted, but left out of a calibrated density."""
        people = cells * self.shares
        count = float(people.sum(dtype=np.float64))
        if not self.area_m2:
            return Figures(count, count / typed_area_m2 if typed_area_m2 else None)
        measured = people[self._measured]
        density = count / typed_area_m2 if typed_area_m2 else float(measured.sum()) / self.area_m2
        peak = float((self._per_square(measured)[self._full] / self._square_m2).max())
        return Figures(count, density, max(peak, density))

    def _per_square(self, per_cell: NDArray[np.floating]) -> NDArray[np.float64]:
        """The sum over a square of floor, for every position of that square."""
        on_floor = np.bincount(self._bins, per_cell).astype(np.float64)
        on_floor.resize(self._floor_grid)
        side = (_BINS_PER_SIDE, _BINS_PER_SIDE)
        return np.asarray(
            cv2.boxFilter(on_floor, -1, side, normalize=False, borderType=cv2.BORDER_CONSTANT), np.float64
        )


@lru_cache(maxsize=1024)
def gauge_for(
    around_heads: Polygon | None,
    masks: tuple[Polygon, ...],
    calibration: Calibration | None,
    grid: tuple[int, ...],
) -> Gauge:
    return Gauge(
        cell_shares(around_heads or ((0, 0), (1, 0), (1, 1), (0, 1)), grid[0], grid[1], masks), calibration
    )
