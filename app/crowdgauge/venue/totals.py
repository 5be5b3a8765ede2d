"""Figures that are added up from several cameras."""

import re
from typing import TypeAlias

from pydantic import Field, field_validator

from crowdgauge.readings import COUNT, WHOLE_FRAME, Limits, Steps
from crowdgauge.venue.fields import CameraName, Capacity, Name, Settings

Member: TypeAlias = tuple[str, str]
NEVER = "never"


def by_capacity(capacity: int | None) -> dict[str, Steps]:
    return {COUNT: (capacity * 7 / 10, capacity * 9 / 10, capacity)} if capacity else {}


class Group(Settings):
    """Zones that the user knows not to overlap, and so may be added up."""

    name: Name
    zones: tuple[tuple[CameraName, Name], ...] = Field(
        min_length=1, description="Each a camera's name and a zone's"
    )
    capacity: Capacity | None = None

    @field_validator("zones")
    @classmethod
    def _nobody_twice(cls, zones: tuple[Member, ...]) -> tuple[Member, ...]:
        for index, (camera, zone) in enumerate(zones):
            if any(
                camera == other and (zone == name or WHOLE_FRAME in (zone, name))
                for other, name in zones[:index]
            ):
                raise ValueError(f"people in view of “{camera}” would be counted twice")
        return zones

    @property
    def limits(self) -> Limits:
        return by_capacity(self.capacity)


class Occupancy(Settings):
    """A place whose people are counted at its doors."""

    name: Name
    lines: tuple[tuple[CameraName, Name], ...] = Field(
        min_length=1, description="Each with its arrow pointing inside"
    )
    capacity: Capacity | None = None
    reset: str = Field(default="04:00", description="The time of day at which it is empty, or never")

    @field_validator("lines")
    @classmethod
    def _each_once(cls, lines: tuple[Member, ...]) -> tuple[Member, ...]:
        if len(set(lines)) < len(lines):
            raise ValueError("a door would be counted twice")
        return lines

    @field_validator("reset", mode="before")
    @classmethod
    def _a_time(cls, reset: object) -> str:
        if found := re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(:00)?", str(reset).strip()):
            return f"{found[1]:0>2}:{found[2]}"
        if str(reset).strip().lower() != NEVER:
            raise ValueError(f'write a time such as "04:00", or "{NEVER}"')
        return NEVER

    @property
    def limits(self) -> Limits:
        return by_capacity(self.capacity)
