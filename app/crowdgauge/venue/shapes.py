"""What is drawn on a camera's picture: zones, masks and lines."""

import math
from functools import lru_cache
from typing import Annotated

from pydantic import (
    AfterValidator,
    Field,
    TypeAdapter,
    WrapValidator,
    field_validator,
)

from crowdgauge.measuring.geometry import Polygon
from crowdgauge.readings import WHOLE_FRAME, Steps
from crowdgauge.venue.fields import (
    Capacity,
    DensitySteps,
    Fraction,
    Name,
    Outline,
    RateSteps,
    Settings,
)

NO_LIMITS = "none"
_STEPS: TypeAdapter[Steps] = TypeAdapter(DensitySteps)
_STRIP = 0.03

# Not a plain union, whose errors would speak of the form that was not meant.
_PresetOrSteps = Annotated[
    str | Steps,
    WrapValidator(lambda value, _: value if isinstance(value, str) else _STEPS.validate_python(value)),
]


def _not_reserved(name: str) -> str:
    if name.casefold() == WHOLE_FRAME:
        raise ValueError(f"“{WHOLE_FRAME}” is the name of the whole frame")
    return name


_OwnName = Annotated[Name, AfterValidator(_not_reserved)]


class Zone(Settings):
    name: _OwnName
    polygon: Outline = Field(description="Corners around the heads, as fractions of the frame")
    on_floor: bool = Field(default=False, strict=True, description="The corners are on the floor instead")
    area_m2: float | None = Field(default=None, gt=0, strict=True, description="The floor that it covers")
    capacity: Capacity | None = None
    limits: _PresetOrSteps = "standing"
    peak_limits: _PresetOrSteps | None = Field(default=None, description="The same as `limits` unless given")
    one_way: float | None = Field(
        default=None, ge=0, lt=360, strict=True, description="In degrees clockwise from up the screen"
    )
    queue_for: Name | None = Field(default=None, description="The line at its head")

    @property
    def is_walkway(self) -> bool:
        return self.limits == "walkway" or self.one_way is not None


class Line(Settings):
    name: _OwnName
    points: tuple[tuple[Fraction, Fraction], ...] = Field(min_length=2, max_length=2)
    rate_limits: RateSteps | None = Field(default=None, description="People a minute, both ways together")
    flow_limits: RateSteps | None = Field(default=None, description="The same for each metre of it")

    @field_validator("points")
    @classmethod
    def _has_length(cls, points: Polygon) -> Polygon:
        if math.dist(*points) < _STRIP:
            raise ValueError("its ends are too close together")
        return points

    @property
    def strip(self) -> Zone:
        """What must be in sight for it to be counted."""
        return _strip(self.name, self.points)


@lru_cache(maxsize=1024)
def _strip(name: str, points: Polygon) -> Zone:
    (x0, y0), (x1, y1) = points
    across, down = (_STRIP * each / math.dist(*points) for each in (y0 - y1, x1 - x0))
    corners = (
        (x0 + across, y0 + down),
        (x1 + across, y1 + down),
        (x1 - across, y1 - down),
        (x0 - across, y0 - down),
    )
    return Zone.model_construct(name=name, polygon=corners)


class Mask(Settings):
    polygon: Outline
