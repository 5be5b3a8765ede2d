"""A rectangle of known size on the floor, and the camera's height above it."""

import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from crowdgauge.measuring.floor import Floor, floor_of
from crowdgauge.measuring.geometry import area, is_convex
from crowdgauge.venue.fields import Fraction, Settings

_MIN_THICKNESS = 0.04
"""Of the rectangle, as a share of the picture. In a thinner one, a slip of the mouse is a tenth of it."""
_MIN_CLEARANCE_M = 0.8
"""Of the camera above the heads. With less, a tall person's head is metres from where it seems."""
_MAX_MISFIT = 0.15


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
                f"no camera at that height sees a rectangle of that size like this: {self._advice()}"
            )
        return self

    def _advice(self) -> str:
        """A rectangle seen squarely fits many heights, so the nearest good one is given."""
        lowest_m = self.head_height_m + _MIN_CLEARANCE_M
        misfits = {
            each: Floor(
                self.corners, self.width_m, self.length_m, each, self.head_height_m, self.aspect
            ).misfit
            for each in np.geomspace(lowest_m, 200, 120).tolist()
        }
        if (least := min(misfits.values())) > _MAX_MISFIT:
            return "no height would fit, so check the sizes, and that width and length are not swapped"
        best_m = min(
            (each for each in misfits if misfits[each] <= least + 0.01),
            key=lambda each: abs(each - self.camera_height_m),
        )
        return f"a height of about {best_m:.1f} m would fit, so measure it again, and check the sizes"

    @property
    def floor(self) -> Floor:
        heights_m = self.camera_height_m, self.head_height_m
        return floor_of(self.corners, self.width_m, self.length_m, *heights_m, self.aspect)
