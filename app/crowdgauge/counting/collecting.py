"""Offers a watched camera's frames to be picked for labelling."""

import time

from crowdgauge.clock import local_time, steady_s
from crowdgauge.counting.view import CameraView
from crowdgauge_training.tuning.collection import FramePicker

_LOOK_EVERY_S = 1.0


class LiveCollector:
    def __init__(self, picker: FramePicker) -> None:
        self.picker, self._looked_s = picker, -_LOOK_EVERY_S

    def look(self, view: CameraView) -> None:
        now_s, frame = steady_s(), view.feed.newest
        if (
            view.density
            and view.readings[0].count is not None
            and frame
            and now_s - self._looked_s >= _LOOK_EVERY_S
        ):
            self._looked_s = now_s
            self.picker.offer(
                view.settings.masked(frame.frame_bgr),
                view.density.count,
                now_s,
                f"{local_time(time.time()):%Y-%m-%d_%H.%M.%S}",
            )
