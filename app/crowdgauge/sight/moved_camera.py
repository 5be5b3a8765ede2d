"""Notices that a camera no longer looks where it did when its zones were drawn."""

from crowdgauge.sight.landmarks import Landmarks
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.frames import Frame

_LOOK_EVERY_S = 2.0
_LOOKS = 4
"""In a row that must agree: a flag or a lorry passes sooner."""
TIME_TO_TELL_S = _LOOKS * _LOOK_EVERY_S


class MovedCameraWatch:
    """Without saved landmarks, it goes by the first picture that shows enough of the scenery."""

    def __init__(self, saved: str | None) -> None:
        self.saved = saved
        self._landmarks = Landmarks.parse(saved) if saved else None
        self.has_moved, self._doubts, self._looked_s = False, 0, -_LOOK_EVERY_S

    def moved(self, frame_bgr: Frame, not_scenery: Cells, now_s: float) -> bool:
        if now_s - self._looked_s >= _LOOK_EVERY_S:
            self._looked_s = now_s
            if self._landmarks is None or not self._landmarks.enough:
                self._landmarks = Landmarks.of(frame_bgr, not_scenery)
            elif (verdict := self._landmarks.moved(frame_bgr, not_scenery)) is not None:
                self._doubts = 0 if verdict == self.has_moved else self._doubts + 1
                if self._doubts >= _LOOKS:
                    self.has_moved, self._doubts = verdict, 0
        return self.has_moved
