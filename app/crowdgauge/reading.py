"""The reading: the one value that the window, the alarms, the record and the log all work from."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

MAX_AGE_S = 3.0
LONGEST_KEY_INTERVAL_S = 10.0
HYSTERESIS = 0.9
"""A level eases only once the crowd is under this share of its limit."""
WHOLE_FRAME = "all"
GROUP_TOTAL = "total"
"""A group's reading has the group's name for its camera, and this for its zone."""

Place: TypeAlias = tuple[str, str]
"""A camera's name and a zone's."""
Steps: TypeAlias = tuple[float, float, float]
"""Where busy, warning and critical begin."""


class Status(StrEnum):
    """`OK`, or the reason why there is no count."""

    OK = "ok"
    CONNECTING = "connecting"
    OFFLINE = "offline"
    STALE = "stale"
    FROZEN = "frozen"
    DARK = "dark"
    BLANK = "blank"
    OBSCURED = "obscured"
    DAMAGED = "damaged"
    MOVED = "moved"
    ERROR = "error"
    ENDED = "ended"


class Level(StrEnum):
    NORMAL = "normal"
    BUSY = "busy"
    WARNING = "warning"
    CRITICAL = "critical"
    UNKNOWN = "unknown"


RISING = (Level.NORMAL, Level.BUSY, Level.WARNING, Level.CRITICAL)
WORST_FIRST = (Level.CRITICAL, Level.WARNING, Level.UNKNOWN, Level.BUSY, Level.NORMAL, None)


class Origin(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Unknown:
    """Why a camera has no count."""

    status: Status
    reason: str


@dataclass(frozen=True)
class Limits:
    """Each is named after the figure of a reading to which it applies."""

    count: Steps | None = None
    density: Steps | None = None
    peak_density: Steps | None = None

    def level(self, figures: "Figures | Reading", share: float = 1) -> Level:
        """The worst of them. With a `share`, as if every limit were that much lower."""
        pairs = ((steps, getattr(figures, name)) for name, steps in vars(self).items() if steps)
        return RISING[max(bisect_right(steps, value / share) for steps, value in pairs)]

    def __str__(self) -> str:
        units = {"count": "people", "density": "per m²", "peak_density": "per m² at the peak"}
        parts = (
            (" / ".join(f"{each:g}" for each in steps), name) for name, steps in vars(self).items() if steps
        )
        return ", ".join(f"{numbers} {units[name]}" for numbers, name in parts)


@dataclass(frozen=True)
class Figures:
    count: float
    density: float | None = None
    peak_density: float | None = None


@dataclass(frozen=True)
class Reading:
    camera: str
    zone: str
    status: Status
    model: str
    origin: Origin
    count: float | None = None
    density: float | None = None
    """Persons per m², where the zone has an area."""
    peak_density: float | None = None
    """In its most crowded few square metres, where the camera is calibrated."""
    limits: Limits | None = None
    age_s: float | None = None
    reason: str = ""
    """Why there is no count, in a sentence, where that is known."""
    held_at: Level | None = None
    """A level that stands though the figures are lower, as while its alarm does."""

    def __post_init__(self) -> None:
        figures = [each for each in (self.count, self.density, self.peak_density) if each is not None]
        if self.status is Status.OK:
            honest = self.count is not None and all(map(math.isfinite, figures))
        else:
            honest = not figures
        if not honest:
            raise ValueError(f"A reading has a count exactly when it is ok: {self}")

    @property
    def place(self) -> Place:
        return self.camera, self.zone

    @cached_property
    def level(self) -> Level | None:
        """None where the zone has no limits."""
        if not (self.limits or self.held_at):
            return None
        if self.count is None:
            return Level.UNKNOWN
        return worst(self.limits.level(self) if self.limits else None, self.held_at)

    @property
    def is_easing(self) -> bool:
        """Its figures are well under the level at which it is held."""
        if self.count is None or self.limits is None or self.held_at not in RISING:
            return False
        return RISING.index(self.limits.level(self, HYSTERESIS)) < RISING.index(self.held_at)


def worst(*levels: Level | None) -> Level | None:
    return min(levels, key=WORST_FIRST.index)


def place_name(place: Place) -> str:
    camera, zone = place
    return camera if zone == WHOLE_FRAME else f"{camera} › {zone}"


def figures_text(reading: Reading, level: Level | None = None) -> str:
    """With a `level`, it gives that level's limit which the crowd is furthest over."""
    if reading.count is None:
        return "unknown"
    texts = {"count": f"{reading.count:,.0f} {'person' if round(reading.count) == 1 else 'people'}"}
    if reading.density is not None:
        texts["density"] = f"{reading.density:.1f} per m²"
    if reading.peak_density is not None:
        texts["peak_density"] = f"peak {reading.peak_density:.1f} per m²"
    if not (reading.limits and level in RISING[1:]):
        return ", ".join(texts.values())
    limits = {name: steps[RISING.index(level) - 1] for name, steps in vars(reading.limits).items() if steps}
    name = max(limits, key=lambda each: getattr(reading, each) / limits[each])
    if name != "count":
        return f"{texts['count']}, {texts[name]}, limit {limits[name]:g}"
    assert reading.limits.count is not None
    capacity = reading.limits.count[-1]
    share = "" if level is Level.CRITICAL else f"limit {limits[name] / capacity:.0%} of "
    return f"{texts['count']}, {share}capacity {capacity:,.0f}"
