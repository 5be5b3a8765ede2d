"""When a live frame was really taken."""

import math
from collections import deque

import numpy as np

_DRIFT = 0.001
"""Seconds per second that any camera's clock may lose against ours without that counting as delay."""
_WINDOW_S, _FEWEST, _LEARNING_S = 2.0, 5, 10.0
_RESTART_S = 1.0
_EVEN_S, _BUSIEST = 0.1, 0.8
_CLEARLY_SLOW, _SAME_RATE = 1.02, 1.05


class StreamClock:
    """A backlog in the network delivers old frames promptly; only their timestamps give them away.

    The frame that came soonest after its timestamp is taken as fresh, and every other is dated by it.
    Timestamps that run slow are a wrong clock only if they do so from the start, while frames come evenly
    and we wait for them. Through a link that is too narrow, large frames come later than small ones.
    """

    def __init__(self) -> None:
        self._offset_s, self._first_s, self._fitted_s = math.inf, math.inf, -math.inf
        self._recent: deque[tuple[float, float, float]] = deque()
        self._last = (-math.inf, 0.0)
        self._usual: float | None = None
        """Our seconds to one of the stream's."""
        self._slowness = 1.0

    def captured_s(self, stamp_s: float, arrival_s: float, busy_s: float | None = None) -> float:
        """`busy_s` adds up the time in which the reader was not waiting for the stream."""
        (last_stamp_s, last_arrival_s), self._last = self._last, (stamp_s, arrival_s)
        if stamp_s <= last_stamp_s:  # It says nothing, so the delay is taken to be as it was.
            self._offset_s += last_stamp_s - stamp_s + arrival_s - last_arrival_s
            self._offset_s = math.inf if stamp_s < last_stamp_s - _RESTART_S else self._offset_s
            self._recent.clear()
        if busy_s is not None:
            self._learn(stamp_s, arrival_s, busy_s)
        waited_s = arrival_s - last_arrival_s
        slow_s = min(stamp_s - last_stamp_s, 1) * (self._slowness - 1) if stamp_s > last_stamp_s else 0
        self._offset_s = min(self._offset_s + slow_s + waited_s * _DRIFT, arrival_s - stamp_s)
        return min(stamp_s + self._offset_s, arrival_s)

    def _learn(self, stamp_s: float, arrival_s: float, busy_s: float) -> None:
        recent, self._first_s = self._recent, min(self._first_s, arrival_s)
        recent.append((stamp_s, arrival_s, busy_s))
        while len(recent) > _FEWEST and arrival_s - recent[1][1] >= _WINDOW_S:
            recent.popleft()
        span_s = arrival_s - recent[0][1]
        if len(recent) < _FEWEST or span_s < _WINDOW_S or arrival_s - self._fitted_s < _WINDOW_S / 8:
            return
        stamps_s, arrivals_s, _ = (np.array(recent) - np.mean(recent, axis=0)).T
        slowness, self._fitted_s = float(stamps_s @ arrivals_s / (stamps_s @ stamps_s)), arrival_s
        even = np.abs(arrivals_s - slowness * stamps_s).max() < _EVEN_S
        paced = even and busy_s - recent[0][2] < _BUSIEST * span_s
        if paced and self._usual is None:
            learning = arrival_s - self._first_s < _LEARNING_S
            self._usual = slowness if learning and slowness > _CLEARLY_SLOW else 1
            self._offset_s = math.inf if self._usual > 1 else self._offset_s
        usual = self._usual or 1
        # A hair over what was measured, or chance would add up to a delay.
        as_usual = paced and slowness < _SAME_RATE * usual
        self._slowness = max(slowness if as_usual else usual, 1) * (_CLEARLY_SLOW if usual > 1 else 1)
