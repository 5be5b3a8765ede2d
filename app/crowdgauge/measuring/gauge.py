"""Which cells of a map belong to a zone, and how much floor each shows."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge.measuring.floor import Floor
from crowdgauge.measuring.geometry import Polygon, cell_shares

PEAK_SIDE_M = 2.0
_BINS_PER_SIDE = 6
_MAX_BINS = 600
"""Along one side of a zone. Beyond 200 m the bins grow instead."""
_FULL_ENOUGH = 0.75
"""Of the square: in a sliver at a zone's edge, one head would be a crush."""


class Gauge:
    """Holds all that does not change from frame to frame."""

    def __init__(self, shares: NDArray[np.float32], floor: Floor | None) -> None:
        self.shares, self.area_m2, self.calibrated = shares, 0.0, floor is not None
        if floor is None:
            return
        rows, columns = shares.shape
        centres_xy = np.stack(
            np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows), axis=-1
        )
        stand_xy_m, frame_m2 = floor.under_heads(centres_xy)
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

    def mean_and_peak(self, people: NDArray[np.float32]) -> tuple[float, float]:
        """Per m². What lies near the horizon is left out."""
        measured = people[self._measured]
        peak = (self._per_square(measured)[self._full] / self._square_m2).max()
        return float(measured.sum()) / self.area_m2, float(peak)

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
    around_heads: Polygon | None, masks: tuple[Polygon, ...], floor: Floor | None, grid: tuple[int, ...]
) -> Gauge:
    return Gauge(
        cell_shares(around_heads or ((0, 0), (1, 0), (1, 1), (0, 1)), grid[0], grid[1], masks), floor
    )
