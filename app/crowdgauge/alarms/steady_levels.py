"""The level at which each zone is shown, so that the board, the pictures and the alarms tell one story."""

from collections.abc import Iterable

from crowdgauge.alarms.events import Alarm
from crowdgauge.readings import HYSTERESIS, RISING, Level, Limits, Place, Reading, worst

HOLD_S = 10.0


class SteadyLevels:
    """A rise shows at once. A fall shows once it has lasted, and never goes below an alarm that stands."""

    def __init__(self) -> None:
        self._held: dict[Place, tuple[Limits, int, float]] = {}
        """Each rank above normal, and when the zone was last at or near it."""

    def of(self, readings: Iterable[Reading], alarms: Iterable[Alarm], now_s: float) -> dict[Place, Level]:
        """The least at which each place is shown."""
        before, self._held = self._held, {}
        for reading in (each for each in readings if each.limits and each.count is not None):
            limits, rank, since_s = before.get(reading.place, ({}, 0, now_s))
            rank, near = rank * (limits == reading.limits), reading.rank(HYSTERESIS)
            if near >= rank or now_s - since_s > HOLD_S:
                rank, since_s = max(reading.rank(), min(rank, near)), now_s
            if rank:
                self._held[reading.place] = reading.limits, rank, since_s
        levels = {place: RISING[rank] for place, (_, rank, _) in self._held.items()}
        for alarm in (each for each in alarms if each.subject.kind.traits.graded):
            levels[alarm.subject.place] = worst(alarm.level, levels.get(alarm.subject.place)) or alarm.level
        return levels
