"""When a zone's level has held for long enough to be believed."""

from crowdgauge.reading import HYSTERESIS, RISING, Level, Reading, Status
from crowdgauge.venue.model import AlarmSettings

_SLOW = 0.25


def _rank(level: Level | None) -> int:
    return RISING.index(level) if level else 0


class CrowdDwell:
    """Time over a limit adds up and time under it drains, so one low frame does not restart the wait."""

    def __init__(self) -> None:
        self._over_s = dict.fromkeys(RISING[1:], 0.0)
        self._calm_s, self._worst_calm = 0.0, Level.NORMAL

    def level(self, reading: Reading, raised: Level | None, step_s: float, settings: AlarmSettings) -> Level:
        """What the alarm should be now. An unknown changes nothing, and is no calm."""
        current = raised or Level.NORMAL
        if reading.count is None or reading.limits is None:
            self._calm_s = 0
            return current
        now, held = reading.limits.level(reading), reading.limits.level(reading, HYSTERESIS)
        for level, over_s in self._over_s.items():
            rate = 1 if _rank(now) >= _rank(level) else -_SLOW if _rank(held) >= _rank(level) else -1
            self._over_s[level] = min(max(over_s + rate * step_s, 0), settings.dwell_s)
        for level in reversed(RISING[_rank(current) + 1 : _rank(now) + 1]):
            if self._over_s[level] >= settings.dwell_s:
                self._calm_s = 0
                return level
        if _rank(held) >= _rank(current):
            self._calm_s = 0
            return current
        self._worst_calm = max(held, self._worst_calm, key=_rank) if self._calm_s else held
        self._calm_s += step_s
        if self._calm_s < settings.clear_s:
            return current
        self._calm_s = 0
        return self._worst_calm


class SightDwell:
    """Blind time drains slowly, so a camera that keeps coming and going is one incident too."""

    def __init__(self) -> None:
        self._blind_s = self._seen_s = 0.0

    def lost(self, status: Status, raised: bool, step_s: float, settings: AlarmSettings) -> bool:
        # A camera may take a quarter of a minute over its first picture.
        rate = {Status.OK: -_SLOW, Status.CONNECTING: _SLOW}.get(status, 1)
        self._blind_s = min(max(self._blind_s + rate * step_s, 0), settings.dwell_s)
        self._seen_s = self._seen_s + step_s if status is Status.OK else 0
        if raised:
            return self._seen_s < settings.clear_s
        return status is not Status.OK and self._blind_s >= settings.dwell_s
