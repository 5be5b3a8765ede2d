"""An axis of local times. pyqtgraph's own keeps one UTC offset, which is wrong across a clock change."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime

import pyqtgraph as pg

_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_PIXELS_PER_TICK = 100


def _local(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC).astimezone()


class TimeAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("bottom")

    def tickValues(self, first_s: float, last_s: float, width_px: float) -> list[tuple[int, list[int]]]:
        wanted_s = (last_s - first_s) * _PIXELS_PER_TICK / max(width_px, 1)
        step_s = next((step for step in _STEPS_S if step >= wanted_s), _STEPS_S[-1])
        offset = _local(max(first_s, 86400)).utcoffset()
        offset_s = int(offset.total_seconds()) if offset else 0
        start_s = math.ceil((first_s + offset_s) / step_s) * step_s - offset_s
        return [(step_s, list(range(start_s, int(last_s) + 1, step_s)))]

    def tickStrings(self, ticks_s: Sequence[float], scale: float, step_s: float) -> list[str]:
        moments = [_local(max(tick, 86400)) for tick in ticks_s]
        form = "%H:%M:%S" if step_s < 60 else "%H:%M"
        if len({moment.utcoffset() for moment in moments}) > 1:
            form += " %Z"
        return [moment.strftime(form) for moment in moments]
