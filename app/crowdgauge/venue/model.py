"""A venue's settings. Errors and bounds come from these models alone."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from crowdgauge.capture.source import Source, parse_source
from crowdgauge.reading import WHOLE_FRAME
from crowdgauge.venue.geometry import Polygon, area, crosses_itself
from crowdgauge_engine.counter import MAX_SCALE, MIN_SCALE
from crowdgauge_engine.errors import UserError

MAX_NAME_LENGTH = 60
_MIN_ZONE_SHARE = 1e-4


def _one_line(name: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name):
        raise ValueError("a name must not hold line breaks or control characters")
    return name


def _require_distinct(names: Iterable[str], what: str) -> None:
    """Without regard to case or to how an accent is encoded, as some file systems compare names."""
    seen = set()
    for name in names:
        key = unicodedata.normalize("NFC", name).casefold()
        if key in seen:
            raise ValueError(f"two {what} are named “{name}”")
        seen.add(key)


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH),
    AfterValidator(_one_line),
]
Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Zone(_Settings):
    name: Name
    polygon: tuple[tuple[Fraction, Fraction], ...] = Field(
        min_length=3, max_length=200, description="Corners around the heads, as fractions of the frame"
    )
    area_m2: float | None = Field(default=None, gt=0, strict=True, description="The floor under those heads")
    capacity: int | None = Field(default=None, gt=0, strict=True, description="The most people it may hold")

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.casefold() == WHOLE_FRAME:
            raise ValueError(f"“{WHOLE_FRAME}” is the name of the whole frame")
        return name

    @field_validator("polygon")
    @classmethod
    def _encloses_something(cls, polygon: Polygon) -> Polygon:
        if crosses_itself(polygon):
            raise ValueError("its outline crosses itself")
        if area(polygon) < _MIN_ZONE_SHARE:
            raise ValueError("it encloses no area")
        return polygon


class CameraSettings(_Settings):
    name: Name
    source: InstanceOf[Source]
    scale: float | None = Field(default=None, ge=MIN_SCALE, le=MAX_SCALE, strict=True)
    zones: tuple[Zone, ...] = Field(default=(), alias="zone")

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

    @model_validator(mode="after")
    def _distinct_zones(self) -> Self:
        _require_distinct((zone.name for zone in self.zones), "zones")
        return self


class Venue(_Settings):
    version: Literal[1]
    cameras: tuple[CameraSettings, ...] = Field(alias="camera", min_length=1)

    @model_validator(mode="after")
    def _distinct_cameras(self) -> Self:
        _require_distinct((camera.name for camera in self.cameras), "cameras")
        return self
