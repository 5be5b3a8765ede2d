"""Whether something is known, how bad it is, and whether it is live."""

from dataclasses import dataclass
from enum import StrEnum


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
    # These leave only some figure of motion unknown, and never a count.
    UNCALIBRATED = "uncalibrated"
    FEW_FRAMES = "few_frames"
    NOBODY = "nobody"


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
    """Why there is no number."""

    status: Status
    reason: str


def worst(*levels: Level | None) -> Level | None:
    return min(levels, key=WORST_FIRST.index)
