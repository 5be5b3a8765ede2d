"""What crosses the wire, as docs/mqtt.md gives it: numbers and names, and no address, path or picture."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from crowdgauge.alarms.events import Change, Event, Kind, Subject
from crowdgauge.clock import local_time
from crowdgauge.reading import RISING, Level, Limits, Origin, Reading, Status
from crowdgauge.venue.fields import Name

READINGS, ALARMS, STATE, COMMANDS = "readings", "alarms", "state", "commands"
SEEN_CLEAR: Final = "seen_clear"
MAX_BYTES = 1 << 20
MAX_ZONES = 1000
MAX_TEXT = 1000

_Figure = Annotated[float, Field(ge=0, le=1e9, strict=True)]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Message(BaseModel):
    """Unknown keys are ignored, so that later releases can add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Named(Message):
    camera: Name
    zone: Name


def _is_new(word: object, known: type[StrEnum]) -> bool:
    return isinstance(word, str) and word not in list(known)


class ZoneReading(_Named):
    status: Status
    count: _Figure | None
    density: _Figure | None = None
    peak_density: _Figure | None = None
    level: Level | None = None
    limits: Limits | None = None
    age_s: _Figure | None
    model: _Text
    origin: Origin
    reason: _Text = ""

    @classmethod
    def of(cls, reading: Reading) -> Self:
        """Other reasons may name a host or a file."""
        reason = reading.reason if reading.status is Status.OBSCURED else ""
        return cls.model_validate(vars(reading) | {"level": reading.level, "reason": reason})

    @classmethod
    def understood(cls, told: dict[str, Any], camera: str) -> Reading:
        """All that this release knows of it. Raises ValueError if its parts contradict each other."""
        limits = told.get("limits")
        others = isinstance(limits, dict) and any(
            limits[name] for name in limits.keys() - vars(Limits()).keys()
        )
        new_level = _is_new(told.get("level"), Level)
        told = told | ({"level": Level.UNKNOWN} if new_level else {})
        if _is_new(told.get("status"), Status) or _is_new(told.get("origin"), Origin):
            return cls.unreadable(told, camera)
        parts = cls.model_validate(told)
        limited = {name: steps for name, steps in vars(parts.limits or Limits()).items() if steps}
        if not all(0 < busy < warning < critical for busy, warning, critical in limited.values()):
            raise ValueError("Limits must rise from above zero.")
        needed = [getattr(parts, name) for name in ("age_s", *limited)] if parts.status is Status.OK else []
        if None in needed or (parts.limits and not (limited or others)):
            raise ValueError("The figures and limits of a reading disagree.")
        values = {name: value for name, value in parts if name not in ("camera", "level")}
        # The node may have limits on figures that only it knows.
        values |= {
            "limits": parts.limits if limited else None,
            "held_at": parts.level if others or new_level else None,
        }
        reading = Reading(camera, **values)
        if reading.held_at is None and reading.level != parts.level:
            raise ValueError("The level of a reading does not follow from its figures.")
        return reading

    @staticmethod
    def unreadable(told: dict[str, Any], camera: str) -> Reading:
        origin = next((each for each in Origin if each == told.get("origin")), Origin.LIVE)
        return Reading(
            camera, _Named.model_validate(told).zone, Status.ERROR, "", origin, held_at=Level.UNKNOWN
        )


class AlarmEvent(Message):
    id: _Text
    time: AwareDatetime
    kind: Kind
    camera: Name
    zone: Name
    change: Change
    level: Level | None
    origin: Origin
    note: _Text = ""
    who: _Text = ""
    until: AwareDatetime | None = None

    @classmethod
    def of(cls, event: Event, **more: object) -> Self:
        return cls.model_validate(
            vars(event)
            | vars(event.subject)
            | {"id": event.id, "time": local_time(event.unix_s)}
            | {"note": event.note[:MAX_TEXT], "who": event.who[:MAX_TEXT]}
            | {"until": event.until_s and local_time(event.until_s), **more}
        )

    @classmethod
    def understood(cls, told: dict[str, Any]) -> Self | None:
        """None for a change that this release does not know. A level that it does not know is the gravest."""
        if _is_new(told.get("change"), Change):
            return None
        told = told | ({"level": Level.CRITICAL} if _is_new(told.get("level"), Level) else {})
        return cls.model_validate(
            told | ({"origin": Origin.LIVE} if _is_new(told.get("origin"), Origin) else {})
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        sets_level = self.change in (Change.RAISED, Change.ESCALATED, Change.EASED)
        if sets_level and self.level not in (RISING if self.kind is Kind.CROWD else Level):
            raise ValueError("An alarm needs its level.")
        if (self.change is Change.SHELVED) != (self.until is not None):
            raise ValueError("A shelving, and nothing else, has an end.")
        return self


class AlarmNotice(AlarmEvent):
    """For programs other than Crowdgauge: on the broker, and to webhooks."""

    version: Literal[1] = 1
    camera: str = Field(description="At a watcher, with its node's name in front")
    node: str | None
    text: str

    @classmethod
    def text_of(cls, event: Event, node: str | None) -> str:
        mark = "" if event.origin is Origin.LIVE else f"{event.origin.upper()}: "
        return cls.of(event, node=node, text=f"{mark}{event}").model_dump_json()


class _Envelope(Message):
    version: Literal[1]
    node: _Text
    run: _Text
    time: AwareDatetime
    uptime_s: _Figure


class Readings(_Envelope):
    """It stands alone, so that one which is lost costs nothing but its second."""

    readings: tuple[ZoneReading, ...] = Field(max_length=MAX_ZONES)
    standing: tuple[AlarmEvent, ...] = ()
    recent: tuple[AlarmEvent, ...] = ()


class _Parts(_Envelope):
    readings: tuple[dict[str, Any], ...] = Field(min_length=1, max_length=MAX_ZONES)
    standing: tuple[dict[str, Any], ...] = ()
    recent: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Heard:
    """A `Readings` message, part by part: one that a later release has added must not cost the others."""

    node: str
    run: str
    time: datetime
    uptime_s: float
    readings: tuple[Reading, ...]
    """With the node's name before each camera's."""
    standing: tuple[AlarmEvent, ...]
    recent: tuple[AlarmEvent, ...]
    malformed: bool

    @classmethod
    def parse(cls, payload: bytes | str) -> Self:
        """Raises ValueError if nothing can be made of it."""
        message, faults, readings = _Parts.model_validate_json(payload), [], []
        for told in message.readings:
            camera = f"{message.node}/{_Named.model_validate(told).camera}"
            try:
                readings.append(ZoneReading.understood(told, camera))
            except ValueError as fault:
                faults.append(fault)
                readings.append(ZoneReading.unreadable(told, camera))
        if len({each.place for each in readings}) < len(readings):
            raise ValueError("Each zone must be there once.")
        # A malformed event is not skipped: its alarm would seem to have ended.
        standing, recent = (
            tuple(filter(None, map(AlarmEvent.understood, events)))
            for events in (message.standing, message.recent)
        )
        return cls(
            message.node,
            message.run,
            message.time,
            message.uptime_s,
            tuple(readings),
            standing,
            recent,
            bool(faults),
        )


class State(Message):
    version: Literal[1]
    node: _Text
    online: bool = Field(strict=True)


class Command(Message):
    version: Literal[1]
    change: Literal[Change.ACKNOWLEDGED, Change.SHELVED, Change.UNSHELVED, "seen_clear"]
    kind: Kind
    camera: Name
    zone: Name
    answers: _Text = Field(default="", description="The id of the raising or escalation that was seen")
    who: _Text = ""
    note: _Text = ""
    duration_s: _Figure = 0

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.camera, self.zone)
