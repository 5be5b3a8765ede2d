"""Whether a crowd is growing."""

from collections import deque
from statistics import fmean

_WINDOW_S = 20
_NOTICEABLE_SHARE, _NOTICEABLE_PEOPLE = 0.05, 1.5


class Trend:
    """Compares the halves of the last twenty seconds. After an unknown it starts again."""

    def __init__(self) -> None:
        self._counts: deque[tuple[float, float]] = deque()

    def after(self, count: float | None, now_s: float) -> str:
        counts = self._counts
        if count is None:
            counts.clear()
            return ""
        if not counts or now_s - counts[-1][0] >= 0.5:
            counts.append((now_s, count))
        while now_s - counts[0][0] > _WINDOW_S:
            counts.popleft()
        if len(counts) < 4 or now_s - counts[0][0] < _WINDOW_S / 4:
            return ""
        values = [each for _, each in counts]
        before, after = fmean(values[: len(values) // 2]), fmean(values[len(values) // 2 :])
        if abs(after - before) < max(_NOTICEABLE_SHARE * before, _NOTICEABLE_PEOPLE):
            return "→ steady"
        return "↑ rising" if after > before else "↓ falling"
