"""A camera's settings, with its zones and masks."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    Field,
    InstanceOf,
    TypeAdapter,
    ValidationInfo,
    WrapValidator,
    field_serializer,
    field_validator,
    model_validator,
)

from crowdgauge.capture.camera import Link
from crowdgauge.capture.login import Login
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.source import Source, parse_source
from crowdgauge.measuring.gauge import Gauge, gauge_for
from crowdgauge.measuring.geometry import Polygon, turned
from crowdgauge.readings import WHOLE_FRAME, Steps
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.venue.accuracy import Accuracy, Model, Previous, Scale
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.fields import (
    Aspect,
    Capacity,
    DensitySteps,
    Fingerprint,
    Name,
    Outline,
    Settings,
    Variable,
    ratio_of,
    require_distinct,
)
from crowdgauge_engine.errors import UserError

NO_LIMITS = "none"
_STEPS: TypeAdapter[Steps] = TypeAdapter(DensitySteps)
_USUAL_GRID = (90, 160)
_MIN_MEASURED_M2 = 1.0

# Not a plain union, whose errors would speak of the form that was not meant.
_PresetOrSteps = Annotated[
    str | Steps,
    WrapValidator(lambda value, _: value if isinstance(value, str) else _STEPS.validate_python(value)),
]


class Zone(Settings):
    name: Name
    polygon: Outline = Field(description="Corners around the heads, as fractions of the frame")
    on_floor: bool = Field(default=False, strict=True, description="The corners are on the floor instead")
    area_m2: float | None = Field(default=None, gt=0, strict=True, description="The floor that it covers")
    capacity: Capacity | None = None
    limits: _PresetOrSteps = "standing"
    peak_limits: _PresetOrSteps | None = Field(default=None, description="The same as `limits` unless given")

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.casefold() == WHOLE_FRAME:
            raise ValueError(f"“{WHOLE_FRAME}” is the name of the whole frame")
        return name


class Mask(Settings):
    polygon: Outline


class CameraSettings(Settings):
    name: Name
    source: InstanceOf[Source]
    user: str | None = Field(default=None, min_length=1)
    password_env: Variable | None = None
    certificate: Fingerprint | None = Field(default=None, description="The one that its host must show")
    rotate: Literal[0, 90, 180, 270] = Field(default=0, description="Clockwise, to make people upright")
    aspect: Aspect | None = Field(default=None, description="Of the scene, where the stream is squeezed")
    model: Model | None = None
    scale: Scale | None = None
    landmarks: str | None = Field(default=None, description="The scenery's edges when the zones were drawn")
    accuracy: Accuracy | None = None
    previous: Previous | None = None
    calibration: Calibration | None = None
    zones: tuple[Zone, ...] = Field(default=(), alias="zone")
    masks: tuple[Mask, ...] = Field(default=(), alias="mask")

    @field_validator("source", mode="before")
    @classmethod
    def _parse(cls, source: object, info: ValidationInfo) -> Source:
        if isinstance(source, Source):
            return source
        if not isinstance(source, str | int):
            raise ValueError("must be an address, a file name or a webcam number")
        try:
            return parse_source(str(source), info.context or Path())
        except UserError as error:
            raise ValueError(str(error).removesuffix(".")) from None

    @field_serializer("source")
    def _keep_secret(self, source: Source) -> Any:
        return source.address

    @field_validator("landmarks")
    @classmethod
    def _readable(cls, text: str | None) -> str | None:
        if text is not None:
            Landmarks.parse(text)
        return text

    @model_validator(mode="after")
    def _zones_can_be_measured(self) -> Self:
        require_distinct((zone.name for zone in self.zones), "zones")
        for zone in self.zones:
            gauge = self.gauge(zone)
            if self.masks and not gauge.shares.any():
                raise ValueError(f"zone “{zone.name}” lies wholly under a mask")
            if self.calibration and gauge.area_m2 < _MIN_MEASURED_M2:
                raise ValueError(
                    f"zone “{zone.name}” shows less than {_MIN_MEASURED_M2:g} m² that can be measured: "
                    "it is too small, or too near the horizon"
                )
        return self

    @property
    def link(self) -> Link:
        shape = Shape(self.rotate, ratio_of(self.aspect) if self.aspect else None)
        return Link(self.source, Login(self.user, self.password_env), shape, self.certificate)

    def with_drawing_turned(self, degrees: int) -> Self:
        """Clockwise. The file has the drawing as on the stream itself, so that `rotate` moves no zone off
        its people.
        """
        if not degrees % 360:
            return self
        zones, masks = (
            tuple(each.changed(polygon=turned(each.polygon, degrees)) for each in drawn)
            for drawn in (self.zones, self.masks)
        )
        if calibration := self.calibration:
            aspect = round(1 / calibration.aspect, 12) if degrees % 180 else calibration.aspect
            calibration = calibration.changed(corners=turned(calibration.corners, degrees), aspect=aspect)
        return self.changed(zones=zones, masks=masks, calibration=calibration)

    def with_drawing_of(self, other: "CameraSettings") -> Self:
        return self.changed(zones=other.zones, masks=other.masks, calibration=other.calibration)

    def as_sent(self, picture: NDArray[Any]) -> NDArray[Any]:
        """Turned back to how the camera sends it."""
        return np.rot90(picture, self.rotate // 90)

    def with_model(self, model: str | None, accuracy: Accuracy | None, scale: float | None = None) -> Self:
        previous = Previous(
            default_model=self.model is None, model=self.model, scale=self.scale, accuracy=self.accuracy
        )
        return self.changed(model=model, scale=scale, accuracy=accuracy, previous=previous)

    def gone_back(self) -> Self:
        """Going back twice returns."""
        previous = self.previous
        return self.with_model(previous.model, previous.accuracy, previous.scale) if previous else self

    def with_another_view(self) -> Self:
        """What was measured no longer applies."""
        return self.changed(accuracy=None, previous=self.previous and self.previous.changed(accuracy=None))

    def around_heads(self, zone: Zone) -> Polygon:
        if not zone.on_floor:
            return zone.polygon
        if self.calibration is None:
            raise ValueError(f"zone “{zone.name}” is drawn on the floor, which needs a calibration")
        if raised := self.calibration.floor.raised(zone.polygon):
            return raised
        raise ValueError(f"zone “{zone.name}” is drawn on the floor, but reaches above the horizon")

    def gauge(self, zone: Zone | None, grid: tuple[int, ...] = _USUAL_GRID) -> Gauge:
        """For a zone, or for the whole frame, on a grid of so many rows and columns."""
        masks = tuple(mask.polygon for mask in self.masks)
        if zone is None:
            return gauge_for(None, masks, None, grid)
        return gauge_for(
            self.around_heads(zone), masks, self.calibration.floor if self.calibration else None, grid
        )

    def shares(self, zone: Zone | None, grid: tuple[int, ...]) -> NDArray[np.float32]:
        """How much of each cell belongs to a zone, or to the whole frame, and lies under no mask."""
        return self.gauge(zone, grid).shares

    def unmasked(self, grid: tuple[int, ...]) -> NDArray[np.float32]:
        return self.shares(None, grid)

    def not_scenery(self, cells: NDArray[np.float32]) -> NDArray[np.float32]:
        """Above zero where people stand or a mask lies. Neither can tell whether the camera has moved."""
        return cells + (1 - self.unmasked(cells.shape))
