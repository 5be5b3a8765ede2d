"""An axis of local times. pyqtgraph's own keeps one UTC offset, which is wrong across a clock change."""

from collections.abc import Sequence

import pyqtgraph as pg

from crowdgauge.clock import time_labels, time_ticks

_PIXELS_PER_TICK = 100


class TimeAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("bottom")

    def tickValues(self, first_s: float, last_s: float, width_px: float) -> list[tuple[int, list[int]]]:
        return [time_ticks(first_s, last_s, width_px / _PIXELS_PER_TICK)]

    def tickStrings(self, ticks_s: Sequence[float], scale: float, step_s: float) -> list[str]:
        return time_labels(ticks_s, step_s)
