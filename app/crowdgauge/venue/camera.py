"""A camera's settings, with its zones and masks."""

import math
from pathlib import Path
from typing import Any, Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import (
    Field,
    InstanceOf,
    ValidationInfo,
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
from crowdgauge.readings import FLOW, RATE, Limits
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.venue.accuracy import Accuracy, Model, Previous, Scale
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.fields import (
    Aspect,
    Fingerprint,
    Name,
    Settings,
    Variable,
    ratio_of,
    require_distinct,
)
from crowdgauge.venue.shapes import Line, Mask, Zone
from crowdgauge_engine.errors import UserError

_USUAL_GRID = (90, 160)
_MIN_MEASURED_M2 = 1.0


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
    lines: tuple[Line, ...] = Field(default=(), alias="line", max_length=50)
    motion: bool | None = Field(
        default=None, strict=True, description="Unless given, on where anything needs it"
    )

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
        require_distinct(self.drawn_names, "zones or lines")
        if self.motion is False and self._needs_motion:
            raise ValueError("lines and one-way zones need motion, which is switched off")
        for line in self.lines:
            if line.flow_limits and not self.length_m(line):
                raise ValueError(
                    f"line “{line.name}” has limits per metre, which need a calibration that reaches it"
                )
        for zone in self.zones:
            if zone.queue_for not in (None, *(each.name for each in self.lines)):
                raise ValueError(
                    f"zone “{zone.name}” queues for “{zone.queue_for}”, which is no line of its camera"
                )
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
    def drawn_names(self) -> list[str]:
        return [each.name for each in self.zones] + [each.name for each in self.lines]

    @property
    def measures_motion(self) -> bool:
        return self._needs_motion or bool(
            self.zones and (self.calibration if self.motion is None else self.motion)
        )

    @property
    def _needs_motion(self) -> bool:
        return bool(self.lines) or any(zone.one_way is not None for zone in self.zones)

    def length_m(self, line: Line) -> float | None:
        if self.calibration is None:
            return None
        ends_m, frame_m2 = self.calibration.floor.under_heads(line.points)
        return math.dist(*ends_m) if frame_m2.all() else None

    @staticmethod
    def limits_of(line: Line) -> Limits:
        return {key: steps for key, steps in ((RATE, line.rate_limits), (FLOW, line.flow_limits)) if steps}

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
        masks = tuple(each.changed(polygon=turned(each.polygon, degrees)) for each in self.masks)
        zones = tuple(
            each.changed(
                polygon=turned(each.polygon, degrees),
                one_way=None if each.one_way is None else (each.one_way + degrees) % 360,
            )
            for each in self.zones
        )
        lines = tuple(each.changed(points=turned(each.points, degrees)) for each in self.lines)
        if calibration := self.calibration:
            aspect = round(1 / calibration.aspect, 12) if degrees % 180 else calibration.aspect
            calibration = calibration.changed(corners=turned(calibration.corners, degrees), aspect=aspect)
        return self.changed(zones=zones, masks=masks, lines=lines, calibration=calibration)

    def with_drawing_of(self, other: "CameraSettings") -> Self:
        return self.changed(
            zones=other.zones, masks=other.masks, lines=other.lines, calibration=other.calibration
        )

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

    def masked(self, frame_bgr: NDArray[Any]) -> NDArray[Any]:
        """Plain grey where its masks lie, so that nobody is proposed, labelled or measured there."""
        for mask in self.masks:
            corners = (np.array(mask.polygon) * frame_bgr.shape[1::-1]).round().astype(np.int32)
            frame_bgr = cv2.fillPoly(frame_bgr.copy(), [corners], (128, 128, 128))
        return frame_bgr

    def unmasked(self, grid: tuple[int, ...]) -> NDArray[np.float32]:
        return self.shares(None, grid)

    def not_scenery(self, cells: NDArray[np.float32]) -> NDArray[np.float32]:
        """Above zero where people stand or a mask lies. Neither can tell whether the camera has moved."""
        return cells + (1 - self.unmasked(cells.shape))
