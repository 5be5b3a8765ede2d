"""How long a growing crowd has until its critical limit."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from crowdgauge.readings import COUNT, DENSITY, MINUTES_LEFT, Place, Reading

_BLOCK_S, _BLOCKS, _FEWEST_BLOCKS = 10, 12, 6
_CLEAR_OF_NOISE, _LEAST_RISE, _LONGEST_MINUTES = 8.0, 0.08, 15
"""The rise must be so many times the scatter of the blocks around their line, and this share of the limit."""


class Forecasts:
    """An unknown, another model or another limit starts it again."""

    def __init__(self) -> None:
        self.minutes_left: dict[Place, float] = {}
        """Replaced, never changed."""
        self._shares, self._second = dict[object, deque[float]](), -math.inf

    def foreseen(self, reading: Reading) -> Reading:
        minutes = self.minutes_left.get(reading.place)
        if minutes is None or reading.count is None:
            return reading
        return replace(reading, figures={**reading.figures, MINUTES_LEFT: minutes})

    def follow(self, readings: Iterable[Reading], now_s: float) -> None:
        if now_s // 1 == self._second:
            return
        before, self._shares, self._second, found = self._shares, {}, now_s // 1, {}
        for each in (each for each in readings if each.limits):
            if critical := [
                share for key, share in each.shares_of_limits(-1).items() if key in (COUNT, DENSITY)
            ]:
                key = each.place, each.model, tuple(each.limits.items())
                shares = self._shares[key] = before.get(key) or deque(maxlen=_BLOCK_S * _BLOCKS)
                shares.append(max(critical))
                if minutes := minutes_to_one(shares):
                    found[each.place] = minutes
        self.minutes_left = found


def minutes_to_one(shares: deque[float]) -> float | None:
    """From a share of the limit for each second."""
    blocks = len(shares) // _BLOCK_S
    if blocks < _FEWEST_BLOCKS or not shares[0] < shares[-1] < 1:
        return None
    means, times = (
        np.array(shares)[-blocks * _BLOCK_S :].reshape(blocks, -1).mean(axis=1),
        np.arange(blocks) - blocks + 0.5,
    )
    slope, now = np.polyfit(times, means, 1)
    rise, scatter = slope * blocks, (means - slope * times - now).std(ddof=2)
    if rise < max(_CLEAR_OF_NOISE * scatter, _LEAST_RISE) or means[-2:].mean() - means[-5:-3].mean() < slope:
        return None
    minutes = float((1 - now) / slope * _BLOCK_S / 60)
    return minutes if 0 < minutes < _LONGEST_MINUTES else None
