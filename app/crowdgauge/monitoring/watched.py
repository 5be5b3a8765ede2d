"""One camera, and how its counting stands."""

from collections import deque
from dataclasses import dataclass, field

from crowdgauge.capture.camera import Camera
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.camera_counting import CameraCounting
from crowdgauge.monitoring.view import Measurement
from crowdgauge.reading import MAX_AGE_S
from crowdgauge.venue.camera import CameraSettings

RECENT_S = 2 * MAX_AGE_S


@dataclass(frozen=True)
class Speed:
    counts_per_s: float
    ms_per_count: float


@dataclass(eq=False)
class Watched:
    counting: CameraCounting
    camera: Camera
    measurement: Measurement | None = None
    taken: CapturedFrame | None = None
    taken_s: float = 0.0
    turn_s: float = 0.0
    """Between its last two counts."""
    timings: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=64))

    @property
    def settings(self) -> CameraSettings:
        return self.counting.settings

    def speed(self) -> Speed | None:
        """Over the last few seconds; None if it is not being counted."""
        now_s = steady_s()
        recent = [(start_s, took_s) for start_s, took_s in self.timings.copy() if now_s - start_s < RECENT_S]
        if len(recent) < 2 or now_s - recent[-1][0] > MAX_AGE_S:
            return None
        per_s = (len(recent) - 1) / (recent[-1][0] - recent[0][0])
        return Speed(per_s, 1000 * sum(took_s for _, took_s in recent) / len(recent))
