"""A crowd, its scenery and a camera, put together into frames."""

from collections.abc import Callable

import numpy as np

from crowdgauge_engine.frames import Frame
from crowdgauge_training.labels.image import Points, inside
from crowdgauge_training.simulation.crowd import Crowd
from crowdgauge_training.simulation.figures import GAIT_STEPS, HEAD_SHARE_OF_HEIGHT, LOOKS, draw_figure
from crowdgauge_training.simulation.pinhole import PinholeCamera
from crowdgauge_training.simulation.scenery import draw_background, draw_barrier
from crowdgauge_training.simulation.trajectories import Trajectories

DEMO_SEED = 0
"""Training draws its venues from other seeds."""
_METRES_PER_GAIT_STEP = 0.35


class SimulatedVenue:
    def __init__(
        self,
        seed: int = DEMO_SEED,
        camera: PinholeCamera | None = None,
        spread: Callable[[float], float] = lambda _: 1,
        crowd: Trajectories | None = None,
    ) -> None:
        self._spread = spread
        self.camera = camera or PinholeCamera()
        self._crowd = crowd or Crowd(seed)
        self._looks = np.random.default_rng(seed).integers(LOOKS, size=1000)
        self._background = draw_background(self.camera, seed)

    def heads_xy(self, time_s: float) -> Points:
        """The truth: every head in the picture. For tests and training, never for the display."""
        people = self._crowd.at(time_s, self._spread(time_s))
        heads_xy = self.camera.project(
            np.column_stack([people.floor_xy_m, people.height_m * HEAD_SHARE_OF_HEIGHT])
        )
        return heads_xy[inside(heads_xy, self.camera.frame_wh)]

    def frame(self, time_s: float) -> Frame:
        people = self._crowd.at(time_s, self._spread(time_s))
        heads_xy, feet_xy = (
            self.camera.project(np.column_stack([people.floor_xy_m, people.height_m * share]))
            for share in (HEAD_SHARE_OF_HEIGHT, 0)
        )
        heights_px = (feet_xy[:, 1] - heads_xy[:, 1]) / HEAD_SHARE_OF_HEIGHT
        frame_bgr = self._background.copy()
        for i in np.argsort(-people.floor_xy_m[:, 1]):
            look = int(self._looks[people.identity[i] % len(self._looks)])
            gait = int(people.walked_m[i] / _METRES_PER_GAIT_STEP) % GAIT_STEPS
            draw_figure(frame_bgr, tuple(heads_xy[i]), heights_px[i], look, gait, bool(people.leaving[i]))
        draw_barrier(frame_bgr, self.camera)
        return frame_bgr
