"""One camera, and how its counting stands."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from crowdgauge.capture.camera import Feeding
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.camera_counting import CameraCounting
from crowdgauge.counting.models import Models
from crowdgauge.counting.view import CameraView, CountedFrame, Measurement, Speed, view_of
from crowdgauge.readings import MAX_AGE_S, Unknown
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue

RECENT_S, SLOWEST_COUNTS_PER_S = 2 * MAX_AGE_S, 0.9


@dataclass(eq=False)
class LiveCamera:
    counting: CameraCounting
    camera: Feeding
    measurement: Measurement | None = None
    taken: CapturedFrame | None = None
    taken_s: float = -math.inf
    turn_s: float = 0.0
    """Between its last two counts."""
    timings: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=64))

    @property
    def settings(self) -> CameraSettings:
        return self.counting.settings

    def view(self, venue: Venue, models: Models | Unknown | None, now_s: float) -> CameraView:
        feed = replace(self.camera.feed, fault=models) if isinstance(models, Unknown) else self.camera.feed
        if not isinstance(models, Models):
            return view_of(
                self.settings, venue, feed, self.measurement, Path(self.settings.model or "").stem, now_s
            )
        view = view_of(
            self.settings, venue, feed, self.measurement, self.counting.counter(models).card.name, now_s
        )
        found_scale, opinion = self.counting.found_scale(models.own), self.counting.opinion(models)
        return replace(
            view,
            speed=self._speed(now_s),
            found_scale=found_scale,
            opinion=opinion,
            walked_along=motion.walked_along if (motion := self.counting.motion) else (),
        )

    def landmarks(self) -> Landmarks | None:
        """Of what it sees now, if it is being counted."""
        frame, result = self.taken, self.measurement and self.measurement.result
        if frame and isinstance(result, CountedFrame):
            return Landmarks.of(
                *map(
                    self.settings.as_sent, (frame.frame_bgr, self.settings.not_scenery(result.density.cells))
                )
            )
        return None

    def _speed(self, now_s: float) -> Speed | None:
        recent = [(start_s, took_s) for start_s, took_s in self.timings.copy() if now_s - start_s < RECENT_S]
        if len(recent) < 2 or now_s - recent[-1][0] > MAX_AGE_S:
            return None
        per_s = (len(recent) - 1) / (recent[-1][0] - recent[0][0])
        return Speed(per_s, 1000 * sum(took_s for _, took_s in recent) / len(recent))
