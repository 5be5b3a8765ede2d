"""When a zone's level has held for long enough to be believed."""

from crowdgauge.readings import HYSTERESIS, RISING, Level, Reading, Status
from crowdgauge.venue.model import AlarmSettings

_SLOW = 0.25


class CrowdDwell:
    """Time over a limit adds up and time under it drains, so one low frame does not restart the wait."""

    def __init__(self) -> None:
        self._over_s = dict.fromkeys(range(1, len(RISING)), 0.0)
        self._calm_s, self._worst_calm = 0.0, 0

    def level(self, reading: Reading, raised: Level | None, step_s: float, settings: AlarmSettings) -> Level:
        """What the alarm should be now. An unknown changes nothing, and is no calm."""
        current, now, held = RISING.index(raised or Level.NORMAL), reading.rank(), reading.rank(HYSTERESIS)
        for rank, over_s in self._over_s.items():
            rate = 1 if now >= rank else 0 if not reading.is_judged else -_SLOW if held >= rank else -1
            self._over_s[rank] = min(max(over_s + rate * step_s, 0), settings.dwell_s)
        due = [rank for rank in range(current + 1, now + 1) if self._over_s[rank] >= settings.dwell_s]
        if due or held >= current or not reading.is_judged:
            self._calm_s = 0
            return RISING[max(due, default=current)]
        self._worst_calm = max(held, self._worst_calm) if self._calm_s else held
        self._calm_s += step_s
        if self._calm_s < settings.clear_s:
            return RISING[current]
        self._calm_s = 0
        return RISING[self._worst_calm]


class UnknownDwell:
    """Blind time drains slowly, so a camera that keeps coming and going is one incident too."""

    def __init__(self) -> None:
        self._blind_s = self._seen_s = 0.0

    def lasts(self, status: Status, raised: bool, step_s: float, settings: AlarmSettings) -> bool:
        # A camera may take a quarter of a minute over its first picture.
        rate = {Status.OK: -_SLOW, Status.CONNECTING: _SLOW}.get(status, 1)
        self._blind_s = min(max(self._blind_s + rate * step_s, 0), settings.dwell_s)
        self._seen_s = self._seen_s + step_s if status is Status.OK else 0
        if raised:
            return self._seen_s < settings.clear_s
        return status is not Status.OK and self._blind_s >= settings.dwell_s
