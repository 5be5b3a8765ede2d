"""A venue's settings. Errors and bounds come from these models alone."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crowdgauge.readings import (
    DENSITY,
    PEAK_DENSITY,
    WHOLE_FRAME,
    Level,
    Limits,
    Origin,
    Place,
    Sort,
    Steps,
)
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.fields import DensitySteps, Name, Settings, require_distinct
from crowdgauge.venue.hours import Hours
from crowdgauge.venue.links import Heartbeat, MetricsSettings, MqttSettings, Receiver, Webhook
from crowdgauge.venue.shapes import NO_LIMITS, Zone
from crowdgauge.venue.totals import Group, Member, Occupancy, by_capacity
from crowdgauge_engine.errors import UserError

MAX_CAMERAS, MAX_OUTLINES = 256, 2000
PRESETS: dict[str, Steps] = {"standing": (2.0, 4.0, 5.0), "walkway": (1.0, 2.0, 3.0)}


class AlarmSettings(Settings):
    from_level: Literal["busy", "warning", "critical"] = "warning"
    dwell_s: float = Field(
        default=5, ge=0, le=120, strict=True, description="Over a limit before it is an alarm"
    )
    clear_s: float = Field(
        default=15, ge=1, le=600, strict=True, description="Well under it before that ends"
    )
    remind_s: float = Field(
        default=30, ge=5, le=600, strict=True, description="Between sounds, until acknowledged"
    )

    @property
    def lowest(self) -> Level:
        return Level(self.from_level)


class RecordSettings(Settings):
    keep_days: int | None = Field(
        default=None, ge=1, le=36500, strict=True, description="For ever unless given"
    )


class PictureSettings(Settings):
    keep_days: int = Field(default=30, ge=1, le=36500, strict=True)
    privacy: bool = Field(default=False, strict=True, description="Blurred until nobody can be made out")


class Venue(Settings):
    version: Literal[1]
    name: Name | None = None
    alarms: AlarmSettings = AlarmSettings()
    presets: dict[Name, DensitySteps] = Field(
        default={}, description="Beside the built-in ones, or in their place"
    )
    hours: Hours = Hours()
    cameras: tuple[CameraSettings, ...] = Field(default=(), alias="camera")
    groups: tuple[Group, ...] = Field(default=(), alias="group", max_length=500)
    occupancies: tuple[Occupancy, ...] = Field(default=(), alias="occupancy", max_length=100)
    record: RecordSettings = RecordSettings()
    pictures: PictureSettings | None = Field(
        default=None, description="Of incidents. None are kept without it"
    )
    mqtt: MqttSettings | None = None
    metrics: MetricsSettings | None = None
    webhooks: tuple[Webhook, ...] = Field(default=(), alias="webhook", max_length=10)
    receivers: tuple[Receiver, ...] = Field(default=(), alias="notify", max_length=50)
    heartbeat: Heartbeat | None = None

    @field_validator("version", mode="before")
    @classmethod
    def _a_number(cls, version: object) -> object:
        if isinstance(version, str):
            raise ValueError("write the number without quotes, as in version = 1")
        return version

    @field_validator("cameras", mode="before")
    @classmethod
    def _within_limits(cls, cameras: object) -> object:
        """Before any outline is worked on, which for thousands would take minutes."""
        if isinstance(cameras, list | tuple):
            drawn = [each.get(key) for each in cameras if isinstance(each, dict) for key in ("zone", "mask")]
            if (
                len(cameras) > MAX_CAMERAS
                or sum(len(each) for each in drawn if isinstance(each, list)) > MAX_OUTLINES
            ):
                raise ValueError(
                    f"the limits are {MAX_CAMERAS} cameras, and {MAX_OUTLINES:,} zones and masks in all"
                )
        return cameras

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        require_distinct((camera.name for camera in self.cameras), "cameras")
        require_distinct(self.names, "cameras, groups or occupancies")
        for own in self.names:
            nodes = [node.casefold() for node in self.nodes]
            if own.casefold() in nodes or Place(own.casefold()).among(nodes).node:
                raise ValueError(f"“{own}” would be taken for a watched node, or for one of its cameras")
        if NO_LIMITS in self.presets:
            raise ValueError(f"no preset may be named “{NO_LIMITS}”")
        for zone in (zone for camera in self.cameras for zone in camera.zones):
            for key, name in (("limits", zone.limits), ("peak_limits", zone.peak_limits)):
                if isinstance(name, str) and name not in (*self.all_presets, NO_LIMITS):
                    known = ", ".join([*self.all_presets, NO_LIMITS])
                    raise ValueError(f"{key} of zone “{zone.name}”: “{name}” is not one of {known}")
        for group in self.groups:
            for camera, zone_name in set(group.zones) - {(each.name, each.zone) for each in self.places}:
                if not Place(camera).among(self.nodes).node:
                    raise ValueError(
                        f"group “{group.name}”: there is no zone “{zone_name}” of a camera “{camera}”"
                    )
        require_distinct((each.name for each in self.receivers), "receivers")
        for receiver in (each for each in self.receivers if each.zones):
            named = {(each.name, each.zone) for each in (*self.places, *self.limits, *map(Place, self.names))}
            for camera, zone_name in set(receiver.zones or ()) - named:
                if not Place(camera).among(self.nodes).node:
                    raise ValueError(
                        f"“{receiver.name}” is told of a zone “{zone_name}” of “{camera}”, and there is none"
                    )
        for occupancy in self.occupancies:
            for camera, line in set(occupancy.lines) - {(each.name, each.zone) for each in self.lines}:
                if not Place(camera).among(self.nodes).node:
                    raise ValueError(
                        f"occupancy “{occupancy.name}”: there is no line “{line}” of a camera “{camera}”"
                    )
        return self

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.mqtt.watch if self.mqtt else ()

    @property
    def is_live(self) -> bool:
        return bool(self.nodes) or any(camera.source.origin is Origin.LIVE for camera in self.cameras)

    @property
    def all_presets(self) -> dict[str, Steps]:
        return PRESETS | self.presets

    @property
    def places(self) -> list[Place]:
        return [
            Place(camera.name, name)
            for camera in self.cameras
            for name in (WHOLE_FRAME, *(zone.name for zone in camera.zones))
        ]

    @property
    def lines(self) -> list[Place]:
        return [
            Place(camera.name, line.name, sort=Sort.LINE) for camera in self.cameras for line in camera.lines
        ]

    @property
    def names(self) -> list[str]:
        return [each.name for named in (self.cameras, self.groups, self.occupancies) for each in named]

    @classmethod
    def from_file(cls, content: dict[str, Any], folder: Path) -> Self:
        return cls.model_validate(content, context=folder)._turned(1)

    def as_in_file(self) -> dict[str, Any]:
        return self._turned(-1).model_dump(by_alias=True, exclude_defaults=True)

    def _turned(self, way: int) -> Self:
        cameras = tuple(each.with_drawing_turned(way * each.rotate) for each in self.cameras)
        return self.model_copy(update={"cameras": cameras})

    @property
    def keyring_entries(self) -> list[str]:
        return [
            each.keyring
            for each in (*self.receivers, *self.webhooks, self.heartbeat, self.mqtt)
            if each and each.keyring
        ]

    def camera(self, name: str) -> CameraSettings | None:
        return next((camera for camera in self.cameras if camera.name == name), None)

    def chosen_camera(self, name: str | None) -> CameraSettings:
        """By a command's --camera, which a venue of one camera can do without."""
        chosen = self.camera(name) if name else self.cameras[0] if len(self.cameras) == 1 else None
        if chosen is None:
            raise UserError(
                f"--camera names one of {', '.join(each.name for each in self.cameras) or 'no cameras'}."
            )
        return chosen

    def limits_of(self, camera: CameraSettings, zone: Zone) -> Limits:
        chosen = {DENSITY: zone.limits} if zone.area_m2 or camera.calibration else {}
        chosen |= {PEAK_DENSITY: zone.peak_limits or zone.limits} if camera.calibration else {}
        steps = {
            key: self.all_presets.get(each) if isinstance(each, str) else each for key, each in chosen.items()
        }
        return by_capacity(zone.capacity) | {key: each for key, each in steps.items() if each}

    def only(self, camera: CameraSettings) -> Self:
        """What bears on that camera alone: no other, no link to anywhere, and nothing that deletes."""
        own = {(camera.name, each) for each in (WHOLE_FRAME, *camera.drawn_names)}
        kept = {
            key: getattr(self, key) for key in ("version", "name", "alarms", "presets", "hours", "pictures")
        }
        return self.checked(
            cameras=[camera],
            groups=[each for each in self.groups if set(each.zones) <= own],
            occupancies=[each for each in self.occupancies if set(each.lines) <= own],
            **kept,
        )

    @property
    def limits(self) -> dict[Place, Limits]:
        zones = {
            Place(each.name, zone.name): self.limits_of(each, zone)
            for each in self.cameras
            for zone in each.zones
        }
        zones |= {
            Place(each.name, line.name): each.limits_of(line) for each in self.cameras for line in each.lines
        }
        zones |= {Place.of_occupancy(each.name): each.limits for each in self.occupancies}
        return zones | {Place.of_group(each.name): each.limits for each in self.groups}

    def with_camera(
        self,
        camera: CameraSettings | None,
        instead_of: str | None = None,
        renamed: dict[str, str] | None = None,
    ) -> Self:
        """Adds, replaces or removes one. Groups follow its new name and its `renamed` zones.

        A grouped zone cannot just go: the group's total would drop, and still be shown as a number.
        """
        cameras = [camera if each.name == instead_of else each for each in self.cameras]
        if self.camera(instead_of or "") is None:
            cameras.append(camera)

        def followed(member: Member) -> Member:
            own = camera and member[0] == instead_of
            return (camera.name, (renamed or {}).get(member[1], member[1])) if camera and own else member

        groups = [group.changed(zones=list(map(followed, group.zones))) for group in self.groups]
        return self.changed(
            cameras=[each for each in cameras if each],
            groups=groups,
            receivers=[
                each.changed(zones=each.zones and list(map(followed, each.zones))) for each in self.receivers
            ],
            occupancies=[each.changed(lines=list(map(followed, each.lines))) for each in self.occupancies],
        )


EMPTY_VENUE = Venue(version=1)
