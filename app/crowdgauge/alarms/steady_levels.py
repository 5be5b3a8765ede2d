"""The level at which each zone is shown, so that the board, the pictures and the alarms tell one story."""

from collections.abc import Sequence
from dataclasses import replace

from crowdgauge.alarms.events import Alarm, Kind
from crowdgauge.reading import HYSTERESIS, RISING, Level, Limits, Place, Reading, worst

HOLD_S = 10.0


class SteadyLevels:
    """A rise shows at once. A fall shows once it has lasted, and never goes below an alarm that stands."""

    def __init__(self) -> None:
        self._held: dict[tuple[Place, Limits], tuple[Level, float]] = {}
        """Each level above normal, and when the zone was last at or near it."""

    def of(self, readings: Sequence[Reading], alarms: Sequence[Alarm], now_s: float) -> tuple[Reading, ...]:
        raised = {alarm.subject.place: alarm.level for alarm in alarms if alarm.subject.kind is Kind.CROWD}
        before, self._held, shown = self._held, {}, []
        for reading in readings:
            if reading.limits and reading.count is not None:
                own = reading.limits.level(reading)
                level, since_s = before.get((reading.place, reading.limits), (own, now_s))
                near = reading.limits.level(reading, HYSTERESIS)
                if RISING.index(near) >= RISING.index(level) or now_s - since_s > HOLD_S:
                    level, since_s = max(own, min(level, near, key=RISING.index), key=RISING.index), now_s
                if level is not Level.NORMAL:
                    self._held[reading.place, reading.limits] = level, since_s
                if (held := worst(level, raised.get(reading.place), reading.level)) is not reading.level:
                    reading = replace(reading, held_at=held)
            shown.append(reading)
        return tuple(shown)
