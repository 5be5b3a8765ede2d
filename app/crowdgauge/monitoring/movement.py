"""Notices that a camera no longer looks where it did when its zones were drawn."""

from crowdgauge.venue.landmarks import Landmarks
from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.frames import Frame

_LOOK_EVERY_S = 2.0
_LOOKS = 4
"""In a row that must agree: a flag or a lorry passes sooner."""
TIME_TO_TELL_S = _LOOKS * _LOOK_EVERY_S


class MovementWatch:
    """Without saved landmarks, it goes by the first picture that shows enough of the scenery."""

    def __init__(self, saved: str | None) -> None:
        self.saved = saved
        self._landmarks = Landmarks.parse(saved) if saved else None
        self._moved, self._doubts, self._looked_s = False, 0, -_LOOK_EVERY_S

    def moved(self, frame_bgr: Frame, density: DensityMap, now_s: float) -> bool:
        if now_s - self._looked_s >= _LOOK_EVERY_S:
            self._looked_s = now_s
            if self._landmarks is None or not self._landmarks.enough:
                self._landmarks = Landmarks.of(frame_bgr, density.cells)
            elif (verdict := self._landmarks.moved(frame_bgr, density.cells)) is not None:
                self._doubts = 0 if verdict == self._moved else self._doubts + 1
                if self._doubts >= _LOOKS:
                    self._moved, self._doubts = verdict, 0
        return self._moved
