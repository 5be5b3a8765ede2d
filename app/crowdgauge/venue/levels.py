"""How crowded a zone is."""

from bisect import bisect_right

from crowdgauge.reading import Level
from crowdgauge.venue.model import Zone

STANDING_PER_M2 = (2.0, 4.0, 5.0)
CAPACITY_SHARES = (0.7, 0.9, 1.0)
_RISING = (Level.NORMAL, Level.BUSY, Level.WARNING, Level.CRITICAL)


def level_of(zone: Zone, count: float | None) -> Level | None:
    """The worse of the levels by density and by capacity; None for a zone without limits."""
    scales = [(STANDING_PER_M2, zone.area_m2), (CAPACITY_SHARES, zone.capacity)]
    if not any(size for _, size in scales):
        return None
    if count is None:
        return Level.UNKNOWN
    return _RISING[max(bisect_right(limits, count / size) for limits, size in scales if size)]
