"""From a rectangle on the floor to metres, at the height of the heads that the network finds.

A ray through a head goes on to meet the floor farther out. Seen from a camera at height H, the plane of heads
at height h is the floor shrunk by (H − h) / H towards the spot under the camera. Positions are in metres from
the rectangle's first corner, along its first side and its last.
"""

import math
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from crowdgauge.venue.fields import Fraction, Settings
from crowdgauge.venue.geometry import Point, Polygon, area, is_convex, mapped

_MIN_THICKNESS = 0.04
"""Of the rectangle, as a share of the picture. In a thinner one, a slip of the mouse is a tenth of it."""
_MIN_CLEARANCE_M = 0.8
"""Of the camera above the heads. With less, a tall person's head is metres from where it seems."""
_REACH = 10.0
"""In such clearances. Farther out a ray is within 6° of the horizon, and a pixel spans metres."""
_MAX_MISFIT = 0.15
_FOCAL_LENGTHS = np.geomspace(0.2, 12, 1200)
"""In frame widths: from 136° to 5° of view."""


class Calibration(Settings):
    corners: tuple[tuple[Fraction, Fraction], ...] = Field(min_length=4, max_length=4)
    width_m: float = Field(gt=0, le=500, strict=True, description="From the first corner to the second")
    length_m: float = Field(gt=0, le=500, strict=True, description="From the second corner to the third")
    camera_height_m: float = Field(gt=0, le=200, strict=True)
    head_height_m: float = Field(
        default=1.6, ge=0.5, le=2, strict=True, description="The middle of the head of someone 1.7 m tall"
    )
    aspect: float = Field(
        default=16 / 9, ge=0.2, le=5, strict=True, description="The frame's width over its height"
    )

    @model_validator(mode="after")
    def _describes_a_floor(self) -> Self:
        if not is_convex(self.corners):
            raise ValueError(
                "the corners must go round the rectangle in order, and no three may lie in a line"
            )
        if area(self.corners) < _MIN_THICKNESS * max(map(math.dist, self.corners, self.corners[1:])):
            raise ValueError("the rectangle is too small or too thin in the picture to measure by")
        if self.camera_height_m < self.head_height_m + _MIN_CLEARANCE_M:
            raise ValueError(f"the camera must be at least {_MIN_CLEARANCE_M:g} m above the heads")
        if self.floor.misfit > _MAX_MISFIT:
            raise ValueError(
                "no camera at that height sees a rectangle of that size like this: check the height, "
                "and that width and length are not swapped"
            )
        return self

    @property
    def floor(self) -> "Floor":
        return _floor_of(self)


class Floor:
    def __init__(self, calibration: Calibration) -> None:
        width_m, length_m = calibration.width_m, calibration.length_m
        self.rectangle_m = np.array([(0, 0), (width_m, 0), (width_m, length_m), (0, length_m)], np.float32)
        self._to_frame: NDArray[Any] = cv2.getPerspectiveTransform(
            self.rectangle_m, np.array(calibration.corners, np.float32)
        )
        self._foot_m, self.misfit = _locate_camera(self._to_frame, calibration)
        clearance_m = calibration.camera_height_m - calibration.head_height_m
        shrink = clearance_m / calibration.camera_height_m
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


_floor_of = lru_cache(maxsize=256)(Floor)


def _locate_camera(to_frame: NDArray[Any], calibration: Calibration) -> tuple[NDArray[np.float64], float]:
    """The spot under the camera, and by how much the best lens fails to explain the rectangle.

    With the right focal length, the rays to floor points are those from (x, y, H), whose Gram matrix is
    [[1, 0, −x], [0, 1, −y], [−x, −y, x² + y² + H²]].
    """
    centred = (
        np.array([[1, 0, -0.5], [0, 1 / calibration.aspect, -0.5 / calibration.aspect], [0, 0, 1]]) @ to_frame
    )
    rays = (
        centred
        * np.column_stack([1 / _FOCAL_LENGTHS, 1 / _FOCAL_LENGTHS, np.ones_like(_FOCAL_LENGTHS)])[..., None]
    )
    gram = rays.transpose(0, 2, 1) @ rays
    gram /= ((gram[:, 0, 0] + gram[:, 1, 1]) / 2)[:, None, None]
    foot_m = -np.linalg.solve(gram[:, :2, :2], gram[:, :2, 2:])[..., 0]
    height_m = np.sqrt(np.maximum(gram[:, 2, 2] + (foot_m * gram[:, :2, 2]).sum(axis=1), 1e-9))
    misfits = np.linalg.norm(
        [gram[:, 0, 1], gram[:, 0, 0] - 1, np.log(height_m / calibration.camera_height_m)], axis=0
    )
    return foot_m[misfits.argmin()], float(misfits.min())
