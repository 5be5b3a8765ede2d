"""When a live frame was really taken."""

import math

_DRIFT = 0.001
"""Seconds per second that a camera's clock may lose against ours without that counting as delay."""
_RESTART_S = 1.0


class StreamClock:
    """A backlog in the network delivers old frames promptly; only their timestamps give them away.

    The frame that came soonest after its timestamp is taken as fresh, and every other is dated by it.
    """

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._last_stamp_s = self._last_arrival_s = 0.0

    def captured_s(self, stamp_s: float, arrival_s: float) -> float:
        if stamp_s <= 0 or stamp_s < self._last_stamp_s - _RESTART_S:
            self._offset_s = math.inf
        drift_s = (arrival_s - self._last_arrival_s) * _DRIFT
        self._offset_s = min(self._offset_s + drift_s, arrival_s - stamp_s)
        self._last_stamp_s, self._last_arrival_s = stamp_s, arrival_s
        return min(stamp_s + self._offset_s, arrival_s)
