"""Whether each crowd is growing."""

import math
from collections import deque
from collections.abc import Iterable
from statistics import fmean

from crowdgauge.readings import Place, Reading

_WINDOW_S, _EVERY_S = 20, 0.5
_NOTICEABLE_SHARE, _NOTICEABLE_PEOPLE = 0.05, 1.5


class Trends:
    """Compares the halves of the last twenty seconds. An unknown or another model starts it again."""

    def __init__(self) -> None:
        self.directions: dict[Place, int | None] = {}
        """1 for rising, 0 for steady and -1 for falling. Replaced, never changed."""
        self._counts, self._followed_s = dict[tuple[Place, str], deque[float]](), -math.inf

    def follow(self, readings: Iterable[Reading], now_s: float) -> None:
        if now_s - self._followed_s < _EVERY_S:
            return
        before, self._counts, self._followed_s = self._counts, {}, now_s
        for each in readings:
            if each.count is not None:
                key = each.place, each.model
                self._counts[key] = before.get(key) or deque(maxlen=round(_WINDOW_S / _EVERY_S))
                self._counts[key].append(each.count)
        self.directions = {place: _direction(list(counts)) for (place, _), counts in self._counts.items()}


def _direction(counts: list[float]) -> int | None:
    if len(counts) * _EVERY_S < _WINDOW_S / 4:
        return None
    before, after = fmean(counts[: len(counts) // 2]), fmean(counts[len(counts) // 2 :])
    noticeable = abs(after - before) >= max(_NOTICEABLE_SHARE * before, _NOTICEABLE_PEOPLE)
    return noticeable * (1 if after > before else -1)
