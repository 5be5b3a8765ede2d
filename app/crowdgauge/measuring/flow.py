"""Where the people of one density map have gone by the next picture. Nobody is tracked or identified."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import STRIDE
from crowdgauge_engine.frames import Frame

_MOST_PIXELS = 115_000
_OCCUPIED = 1e-3
_SHOULDERS_CELLS = 2
"""A head is so small that the still ground around it drags its flow down. The body below it is not."""


@dataclass(frozen=True, eq=False)
class Step:
    """An element for each occupied cell. Positions and shifts are in pixels of the working size."""

    grid: tuple[int, ...]
    cells: NDArray[np.intp]
    people: NDArray[np.float32]
    from_xy: NDArray[np.float64]
    shift_xy: NDArray[np.float32]
    seconds: float

    @property
    def size_wh(self) -> NDArray[np.intp]:
        return np.array([STRIDE * each for each in self.grid[::-1]])


class Flow:
    def __init__(self) -> None:
        self._finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._finder.setFinestScale(0)
        self._before: tuple[Frame, Cells, float] | None = None

    def step(self, working_bgr: Frame, density: Cells, now_s: float) -> Step | None:
        """From the picture before, if there was one of this size."""
        height, width = working_bgr.shape[:2]
        scale = min(math.sqrt(_MOST_PIXELS / (width * height)), 0.5)
        half = cv2.resize(
            cv2.cvtColor(working_bgr, cv2.COLOR_BGR2GRAY),
            (width // 2, height // 2),
            interpolation=cv2.INTER_AREA,
        )
        grey = cv2.resize(half, (max(round(width * scale), 32), max(round(height * scale), 32)))
        before, self._before = self._before, (grey, density, now_s)
        if before is None or before[1].shape != density.shape:
            return None
        (earlier, people, earlier_s), (rows, columns) = before, density.shape
        # A flash of light must move nobody.
        earlier = cv2.convertScaleAbs(earlier, alpha=float(grey.mean() / max(earlier.mean(), 1)))
        flow = self._finder.calc(earlier, grey, None)  # type: ignore[call-overload]
        shifts = (
            cv2.resize(flow, (columns, rows), interpolation=cv2.INTER_AREA)
            * np.array([width, height], np.float32)
            / grey.shape[::-1]
        )
        row, column = np.nonzero(people > _OCCUPIED)
        at_head, at_body = shifts[row, column], shifts[np.minimum(row + _SHOULDERS_CELLS, rows - 1), column]
        shift_xy = np.where(
            (np.square(at_body) - np.square(at_head)).sum(axis=1, keepdims=True) > 0, at_body, at_head
        )
        from_xy = (np.column_stack([column, row]) + 0.5) * STRIDE
        return Step(
            density.shape, row * columns + column, people[row, column], from_xy, shift_xy, now_s - earlier_s
        )
