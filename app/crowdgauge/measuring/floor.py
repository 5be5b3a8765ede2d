"""From a rectangle on the floor to metres, at the height of the heads that the network finds.

A ray through a head goes on to meet the floor farther out. Seen from a camera at height H, the plane of heads
at height h is the floor shrunk by (H − h) / H towards the spot under the camera. Positions are in metres from
the rectangle's first corner, along its first side and its last.
"""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdgauge.measuring.geometry import Point, Polygon, mapped

_REACH = 10.0
"""In such clearances. Farther out a ray is within 6° of the horizon, and a pixel spans metres."""
_FOCAL_LENGTHS = np.geomspace(0.2, 12, 1200)
"""In frame widths: from 136° to 5° of view."""


class Floor:
    def __init__(
        self, corners: Polygon, width_m: float, length_m: float, height_m: float, head_m: float, aspect: float
    ) -> None:
        rectangle_m = np.array([(0, 0), (width_m, 0), (width_m, length_m), (0, length_m)], np.float32)
        self._to_frame: NDArray[Any] = cv2.getPerspectiveTransform(rectangle_m, np.array(corners, np.float32))
        self._foot_m, self.misfit = _locate_camera(self._to_frame, height_m, aspect)
        clearance_m = height_m - head_m
        shrink = clearance_m / height_m
        (x, y), self._reach_m = self._foot_m * (1 - shrink), _REACH * clearance_m
        self._to_stand = np.array([[shrink, 0, x], [0, shrink, y], [0, 0, 1]]) @ np.linalg.inv(self._to_frame)

    def in_frame(self, floor_xy_m: ArrayLike) -> NDArray[np.float64]:
        """NaN for what lies behind the camera or out of reach."""
        frame_xy, depth = mapped(self._to_frame, floor_xy_m)
        return np.where(self._usable(np.asarray(floor_xy_m), depth)[..., None], frame_xy, np.nan)

    def under_heads(self, heads_xy: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Where people stand whose heads are there, and the m² that a whole frame of such heads would take.

        That area is zero near and above the horizon.
        """
        stand_xy_m, depth = mapped(self._to_stand, heads_xy)
        usable = self._usable(stand_xy_m, depth)
        return stand_xy_m, usable * abs(np.linalg.det(self._to_stand)) / np.where(usable, depth, 1) ** 3

    def looks_down_deg(self, head_xy: Point) -> float:
        stand_xy_m, frame_m2 = self.under_heads(head_xy)
        return float(
            np.degrees(np.arctan2(self._reach_m / _REACH, np.linalg.norm(stand_xy_m - self._foot_m)))
            * (frame_m2 > 0)
        )

    def raised(self, on_floor: Polygon) -> Polygon | None:
        """The outline of the heads of those who stand in an outline; None if it reaches the horizon."""
        floor_xy_m, depth = mapped(np.linalg.inv(self._to_frame), on_floor)
        heads_xy, head_depth = mapped(np.linalg.inv(self._to_stand), floor_xy_m)
        if min(depth.min(), head_depth.min()) <= 0:
            return None
        corners: list[Point] = [(x, y) for x, y in heads_xy.tolist()]
        return tuple(corners)

    def _usable(self, xy_m: NDArray[np.float64], depth: NDArray[np.float64]) -> NDArray[np.bool_]:
        return np.asarray((depth > 0) & (np.linalg.norm(xy_m - self._foot_m, axis=-1) < self._reach_m))


floor_of = lru_cache(maxsize=256)(Floor)


def _locate_camera(
    to_frame: NDArray[Any], above_m: float, aspect: float
) -> tuple[NDArray[np.float64], float]:
    """The spot under the camera, and by how much the best lens fails to explain the rectangle.

    With the right focal length, the rays to floor points are those from (x, y, H), whose Gram matrix is
    [[1, 0, −x], [0, 1, −y], [−x, −y, x² + y² + H²]].
    """
    centred = np.array([[1, 0, -0.5], [0, 1 / aspect, -0.5 / aspect], [0, 0, 1]]) @ to_frame
    rays = (
        centred
        * np.column_stack([1 / _FOCAL_LENGTHS, 1 / _FOCAL_LENGTHS, np.ones_like(_FOCAL_LENGTHS)])[..., None]
    )
    gram = rays.transpose(0, 2, 1) @ rays
    gram /= ((gram[:, 0, 0] + gram[:, 1, 1]) / 2)[:, None, None]
    foot_m = -np.linalg.solve(gram[:, :2, :2], gram[:, :2, 2:])[..., 0]
    height_m = np.sqrt(np.maximum(gram[:, 2, 2] + (foot_m * gram[:, :2, 2]).sum(axis=1), 1e-9))
    misfits = np.linalg.norm([gram[:, 0, 1], gram[:, 0, 0] - 1, np.log(height_m / above_m)], axis=0)
    return foot_m[misfits.argmin()], float(misfits.min())
