"""What crosses the wire, as docs/mqtt.md gives it: numbers and names, and no address, path or picture."""

import hashlib
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from crowdgauge.alarms.events import Change, Event, Kind, Subject
from crowdgauge.clock import local_time
from crowdgauge.reading import RISING, Level, Limits, Origin, Reading, Status
from crowdgauge.venue.fields import Name

READINGS, ALARMS, STATE, COMMANDS = "readings", "alarms", "state", "commands"
MAX_BYTES = 1 << 20
MAX_ZONES = 1000
MAX_TEXT = 1000

_Figure = Annotated[float, Field(ge=0, le=1e9, strict=True)]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Message(BaseModel):
    """Unknown keys are ignored, so that later releases can add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ZoneReading(Message):
    camera: Name
    zone: Name
    status: Status
    count: _Figure | None
    density: _Figure | None = None
    peak_density: _Figure | None = None
    level: Level | None = None
    limits: Limits | None = None
    age_s: _Figure | None
    model: _Text
    origin: Origin

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls.model_validate(reading, from_attributes=True)

    def reading(self, camera: str) -> Reading:
        """Raises ValueError if its parts contradict each other."""
        reading = Reading(camera, **{name: value for name, value in self if name not in ("camera", "level")})
        limited = {name: steps for name, steps in vars(self.limits or Limits()).items() if steps}
        if not all(0 < busy < warning < critical for busy, warning, critical in limited.values()):
            raise ValueError("Limits must rise from above zero.")
        needed = [getattr(self, name) for name in ("age_s", *limited)] if self.status is Status.OK else []
        if None in needed or bool(limited) != (self.limits is not None) or reading.level != self.level:
            raise ValueError("The figures, limits and level of a reading disagree.")
        return reading


def event_id(event: Event) -> str:
    """The same whenever it is sent again, also after a restart."""
    subject = event.subject
    told = (event.unix_s, subject.kind.value, subject.place, event.change.value)
    return hashlib.sha256(repr(told).encode()).hexdigest()[:16]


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
            | {"id": event_id(event), "time": local_time(event.unix_s)}
            | {"note": event.note[:MAX_TEXT], "who": event.who[:MAX_TEXT]}
            | {"until": event.until_s and local_time(event.until_s), **more}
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


class Readings(Message):
    """It stands alone, so that one which is lost costs nothing but its second."""

    version: Literal[1]
    node: _Text
    run: _Text
    time: AwareDatetime
    uptime_s: _Figure
    readings: tuple[ZoneReading, ...] = Field(max_length=MAX_ZONES)
    standing: tuple[AlarmEvent, ...] = ()
    recent: tuple[AlarmEvent, ...] = ()


class State(Message):
    version: Literal[1]
    node: _Text
    online: bool = Field(strict=True)


class Command(Message):
    version: Literal[1]
    change: Literal[Change.ACKNOWLEDGED, Change.SHELVED, Change.UNSHELVED]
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
