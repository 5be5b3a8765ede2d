"""People across a line: density times its flow, in a band on either side."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdgauge.measuring.flow import Step
from crowdgauge.measuring.geometry import Polygon
from crowdgauge.readings import FLOW, RATE, RATE_IN, RATE_OUT, TOTAL_IN, TOTAL_OUT, Figures, Status, Unknown

_BAND_PX, _PIECE_PX = 16, 16
"""Each piece of the line has its own direction, so that two streams do not cancel."""
_PLAY_PX, _FORGOTTEN_S = 2.5, 3.0
"""People must move so far in about that time to count at all. A camera that shakes takes them back again."""
_RATE_OVER_S, _FEWEST_S = 60, 10
_ALONG, _ENOUGH_PX = 2.0, 40
_STARTING = Unknown(Status.CONNECTING, "It has been watched for too short a time.")
UNCALIBRATED = Unknown(Status.UNCALIBRATED, "The camera is not calibrated.")


class Crossings:
    def __init__(self, line: Polygon) -> None:
        self._line, self._totals = line, np.zeros(2)
        self._pending: NDArray[Any] = np.zeros(0)
        self._recent, self._seen_s = deque([(0.0, 0.0, 0.0)]), 0.0
        self._walked_px = np.zeros(2)
        """Along it and across it, times the people who did."""

    @property
    def is_walked_along(self) -> bool:
        return bool(self._walked_px[0] > _ENOUGH_PX + _ALONG * self._walked_px[1])

    def follow(self, step: Step) -> None:
        start, end = np.array(self._line) * step.size_wh
        length = max(math.dist(start, end), 1)
        along = (end - start) / length
        axes = np.array([along, (-along[1], along[0])]).T
        (at, off), (slid, crossed) = ((step.from_xy - start) @ axes).T, (step.shift_xy @ axes).T
        at, pieces = at + slid / 2, math.ceil(length / _PIECE_PX)
        people, piece = (
            step.people * ((at >= 0) & (at < length)),
            (at / length * pieces).astype(int).clip(0, pieces - 1),
        )
        before, after = (np.clip(each / (2 * _BAND_PX), -0.5, 0.5) for each in (off, off + crossed))
        kept = self._pending * math.exp(-step.seconds / _FORGOTTEN_S) if len(self._pending) == pieces else 0
        pending, near = (
            kept + np.bincount(piece, people * (after - before), pieces),
            people * (np.abs(off) < _BAND_PX),
        )
        counted = pending * (np.abs(pending) > np.bincount(piece, near, pieces) * _PLAY_PX / (2 * _BAND_PX))
        self._pending, self._seen_s = pending - counted, self._seen_s + step.seconds
        self._totals += counted.clip(0).sum(), (-counted).clip(0).sum()
        walking = near * (np.hypot(slid, crossed) > _PLAY_PX)
        self._walked_px += walking @ np.abs(slid), walking @ np.abs(crossed)
        self._recent.append((self._seen_s, self._totals[0], self._totals[1]))
        while self._seen_s - self._recent[1][0] >= _RATE_OVER_S:
            self._recent.popleft()

    def figures(self, length_m: float | None) -> Figures:
        """Rates are of the last minute in which it was seen."""
        totals = dict(zip((TOTAL_IN, TOTAL_OUT), self._totals.tolist(), strict=True))
        if self._seen_s < _FEWEST_S:
            return (
                totals
                | dict.fromkeys((RATE, RATE_IN, RATE_OUT), _STARTING)
                | {FLOW: _STARTING if length_m else UNCALIBRATED}
            )
        came, went = (
            60 * (self._totals - self._recent[0][1:]) / (self._seen_s - self._recent[0][0])
        ).tolist()
        flow = (came + went) / length_m if length_m else UNCALIBRATED
        return {**totals, RATE: came + went, RATE_IN: came, RATE_OUT: went, FLOW: flow}
