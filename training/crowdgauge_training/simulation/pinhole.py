"""The simulated camera. The floor is z = 0, x runs to the right and y away from the camera; in metres."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class PinholeCamera:
    height_m: float = 8.0
    tilt_deg: float = 28.5
    """Below the horizontal: 90 looks straight down."""
    field_of_view_deg: float = 64.0
    """From left to right."""
    frame_wh: tuple[int, int] = (1280, 720)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """3 × 4, from the world to homogeneous pixels."""
        width, height = self.frame_wh
        focal_px = width / 2 / math.tan(math.radians(self.field_of_view_deg) / 2)
        sin, cos = math.sin(math.radians(self.tilt_deg)), math.cos(math.radians(self.tilt_deg))
        lens = np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])
        pose = np.array(
            [[1, 0, 0, 0], [0, -sin, -cos, self.height_m * cos], [0, cos, -sin, self.height_m * sin]]
        )
        return np.asarray(lens @ pose)

    def project(self, points_xyz: ArrayLike) -> NDArray[np.float64]:
        matrix = self.matrix
        homogeneous = np.asarray(points_xyz, np.float64) @ matrix[:, :3].T + matrix[:, 3]
        return np.asarray(homogeneous[..., :2] / homogeneous[..., 2:])
