"""The reading: the one value that the window, the record and the log all show."""

import math
from dataclasses import dataclass
from enum import StrEnum

MAX_AGE_S = 3.0
WHOLE_FRAME = "all"


class Status(StrEnum):
    """`OK`, or the reason why there is no count."""

    OK = "ok"
    CONNECTING = "connecting"
    OFFLINE = "offline"
    STALE = "stale"
    FROZEN = "frozen"
    DARK = "dark"
    BLANK = "blank"
    ERROR = "error"
    ENDED = "ended"


class Level(StrEnum):
    NORMAL = "normal"
    BUSY = "busy"
    WARNING = "warning"
    CRITICAL = "critical"
    UNKNOWN = "unknown"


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
class Reading:
    camera: str
    zone: str
    status: Status
    model: str
    origin: Origin
    count: float | None = None
    density: float | None = None
    """Persons per m², where the zone has an area."""
    level: Level | None = None
    """None where the zone has no limits."""
    age_s: float | None = None

    def __post_init__(self) -> None:
        if self.status is Status.OK:
            honest = self.count is not None and math.isfinite(self.count) and self.level is not Level.UNKNOWN
        else:
            honest = self.count is None and self.density is None and self.level in (None, Level.UNKNOWN)
        if not honest:
            raise ValueError(f"A reading has a count exactly when it is ok: {self}")
