"""What density cannot tell: a jam, people who go the wrong way, and a crowd that moves as a body."""

from collections import deque
from statistics import median

from crowdgauge.readings import (
    DENSITY,
    PEAK_DENSITY,
    SPEED,
    TOGETHER,
    WRONG_WAY,
    Reading,
    Status,
    Unknown,
    is_jammed,
)
from crowdgauge.venue.model import AlarmSettings

_EASE, _SLOW = 0.75, 0.25
_WRONG_PEOPLE, _WRONG_SHARE = 0.7, 0.1
_SURGE_PER_M2, _SURGE_M_S, _TIMES_USUAL = 4.0, 0.12, 3.0
_PAST_S, _SHORTEST_PAST_S = 120, 20


class MovementDwell:
    """Once raised, it takes less to stand. An unknown changes nothing, and is no calm."""

    def __init__(self) -> None:
        self._held_s = self._calm_s = self._unsampled_s = 0.0
        self._past_m_s: deque[float] = deque(maxlen=_PAST_S)

    def lasts(self, holds: bool | None, raised: bool, step_s: float, settings: AlarmSettings) -> bool:
        rate = 0 if holds is None else 1 if holds else -_SLOW
        self._held_s = min(max(self._held_s + rate * step_s, 0), settings.dwell_s)
        self._calm_s = self._calm_s + step_s if holds is False else 0
        return self._calm_s < settings.clear_s if raised else bool(holds) and self._held_s >= settings.dwell_s

    def surges(self, reading: Reading, raised: bool, step_s: float) -> bool | None:
        """Against the zone's own recent past, in which a surge has no part."""
        if (speed_m_s := reading.value(TOGETHER)) is None:
            return _without_speed(reading)
        ease, past = _EASE if raised else 1, self._past_m_s
        dense = max(reading.value(each) or 0 for each in (DENSITY, PEAK_DENSITY)) >= ease * _SURGE_PER_M2
        usual_m_s = median(past) if len(past) >= _SHORTEST_PAST_S else None
        surging = (
            dense and usual_m_s is not None and speed_m_s > ease * max(_SURGE_M_S, _TIMES_USUAL * usual_m_s)
        )
        self._unsampled_s += step_s
        if self._unsampled_s >= 1 and not (raised or surging):
            self._unsampled_s = 0
            past.append(speed_m_s)
        return None if raised and dense and usual_m_s is None else surging


def _without_speed(reading: Reading) -> bool | None:
    why = reading.figures.get(SPEED)
    return False if isinstance(why, Unknown) and why.status is Status.NOBODY else None


def jams(reading: Reading, raised: bool) -> bool | None:
    return (
        _without_speed(reading)
        if reading.value(SPEED) is None
        else is_jammed(reading, _EASE if raised else 1)
    )


def goes_wrong_way(reading: Reading, raised: bool) -> bool | None:
    if (people := reading.value(WRONG_WAY)) is None:
        return None
    return people >= (_EASE if raised else 1) * max(_WRONG_PEOPLE, _WRONG_SHARE * (reading.count or 0))


def movement_text(reading: Reading) -> str:
    wrong = reading.value(WRONG_WAY) or 0
    return reading.text() + f", about {wrong:.0f} the wrong way" * (wrong >= _EASE * _WRONG_PEOPLE)
