"""How a zone's crowd moves, in one word."""

from crowdgauge.readings.figures import AGAINST, DENSITY, SPEED
from crowdgauge.readings.reading import Reading

_STILL_M_S, _SHUFFLING_M_S, _WALKING_M_S = 0.2, 0.5, 0.8
_DENSE_PER_M2, _TWO_WAY_SHARE = 2.0, 0.25


def is_jammed(reading: Reading, ease: float = 1) -> bool:
    """Dense, and no faster than a shuffle. With an `ease` under 1, it takes less."""
    speed, density = reading.value(SPEED), reading.value(DENSITY) or 0
    return speed is not None and density >= ease * _DENSE_PER_M2 and ease * speed < _SHUFFLING_M_S


def movement_word(reading: Reading) -> str:
    speed = reading.value(SPEED)
    if is_jammed(reading) or (speed is not None and speed < _STILL_M_S):
        return "stopped"
    if (reading.value(AGAINST) or 0) >= _TWO_WAY_SHARE:
        return "two-way"
    return "" if speed is None else "slow" if speed < _WALKING_M_S else "flowing"
