"""What crosses the wire, as docs/outputs.md gives it: numbers and names, and no address, path or picture."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from crowdgauge.alarms.events import Change, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import local_time
from crowdgauge.readings import (
    COUNT,
    FIGURES,
    RISING,
    WHOLE_FRAME,
    Level,
    Origin,
    Place,
    Reading,
    Sort,
    Status,
    Steps,
    Unknown,
)
from crowdgauge.venue.fields import Name

READINGS, ALARMS, STATE, COMMANDS = "readings", "alarms", "state", "commands"
SEEN_CLEAR: Final = "seen_clear"
MAX_BYTES = 1 << 20
MAX_ZONES = 1000
MAX_TEXT = 1000

_Figure = Annotated[float, Field(ge=0, le=1e9, strict=True)]
_Text = Annotated[str, Field(max_length=MAX_TEXT)]
_FIGURES = TypeAdapter(dict[str, _Figure | None], config=ConfigDict(allow_inf_nan=False))
_UNREADABLE = Unknown(Status.ERROR, "The node says something that this release does not understand.")


class Message(BaseModel):
    """Unknown keys are ignored, so that later releases can add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Named(Message):
    camera: Name
    zone: Name


def _is_new(word: object, known: type[StrEnum]) -> bool:
    return isinstance(word, str) and word not in list(known)


class _Sent(Message):
    version: Literal[1]
    node: _Text

    def sent_by(self, node: str) -> Self:
        if self.node != node:
            raise ValueError("It names another node.")
        return self


class ZoneReading(_Named):
    """Beside these, it has a key for each figure."""

    model_config = ConfigDict(extra="allow")
    status: Status
    level: Level | None = None
    limits: dict[str, Steps | None] | None = None
    age_s: _Figure | None
    model: _Text
    origin: Origin
    reason: _Text = ""

    @classmethod
    def of(cls, reading: Reading) -> Self:
        """Only an obscured place has a reason: others may name a host or a file."""
        reason = reading.unknown.reason if reading.unknown and reading.status is Status.OBSCURED else ""
        return cls.model_validate(reading.stored() | {"reason": reason})

    @classmethod
    def understood(cls, told: dict[str, Any], place: Place) -> Reading:
        """All that this release knows of it. Raises ValueError if its parts contradict each other."""
        if _is_new(told.get("status"), Status) or _is_new(told.get("origin"), Origin):
            return cls.unreadable(told, place)
        new_level, all_limits = _is_new(told.get("level"), Level), told.get("limits")
        # The node may have limits on figures that only it knows.
        others = isinstance(all_limits, dict) and any(all_limits[key] for key in all_limits.keys() - FIGURES)
        known = (
            {"limits": {key: all_limits[key] for key in all_limits.keys() & FIGURES}}
            if isinstance(all_limits, dict)
            else {}
        )
        parts = cls.model_validate(told | known | ({"level": Level.UNKNOWN} if new_level else {}))
        limits = {key: steps for key, steps in (parts.limits or {}).items() if steps}
        values = _FIGURES.validate_python({key: told[key] for key in told.keys() & FIGURES})
        figures: dict[str, float | Unknown] = {key: each for key, each in values.items() if each is not None}
        if parts.status is not Status.OK and not figures:
            figures[COUNT] = Unknown(parts.status, parts.reason)
        elif parts.status is not Status.OK or None in (values.get(COUNT), parts.age_s):
            raise ValueError("The figures and the status of a reading disagree.")
        if not all(FIGURES[key].are_in_order(steps) for key, steps in limits.items()):
            raise ValueError("Limits must get worse from one to the next.")
        held_at = parts.level if others or new_level else None
        reading = Reading(place, figures, parts.model, parts.origin, limits, parts.age_s, held_at)
        if held_at is None and reading.level != parts.level:
            raise ValueError("The level of a reading does not follow from its figures.")
        return reading

    @staticmethod
    def unreadable(told: dict[str, Any], place: Place) -> Reading:
        origin = next((each for each in Origin if each == told.get("origin")), Origin.LIVE)
        return Reading(place, {COUNT: _UNREADABLE}, "", origin, held_at=Level.UNKNOWN)


class AlarmEvent(_Named):
    id: _Text
    time: AwareDatetime
    kind: Kind
    change: Change
    level: Level | None
    origin: Origin
    note: _Text = ""
    who: _Text = ""
    until: AwareDatetime | None = None

    @classmethod
    def of(cls, event: Event, **more: object) -> Self:
        return cls.model_validate(
            event.stored()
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
        if sets_level and self.level not in (RISING if self.kind.traits.graded else Level):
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


class _Envelope(_Sent):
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

    run: str
    time: datetime
    uptime_s: float
    readings: tuple[Reading, ...]
    standing: tuple[AlarmEvent, ...]
    recent: tuple[AlarmEvent, ...]
    malformed: bool

    @classmethod
    def parse(cls, payload: bytes | str, node: str) -> Self:
        """Raises ValueError if nothing can be made of it."""
        message, malformed, readings = _Parts.model_validate_json(payload).sent_by(node), False, []
        names = list(map(_Named.model_validate, message.readings))
        cameras = {each.camera for each in names if each.zone == WHOLE_FRAME}
        for told, named in zip(message.readings, names, strict=True):
            sorts = [each for each in (Sort.LINE, Sort.OCCUPANCY) if each == told.get("sort")]
            place = Place(
                named.camera,
                named.zone,
                node,
                sorts[0] if sorts else Sort.CAMERA if named.camera in cameras else Sort.GROUP,
            )
            try:
                readings.append(ZoneReading.understood(told, place))
            except ValueError:
                malformed = True
                readings.append(ZoneReading.unreadable(told, place))
        if len({each.place for each in readings}) < len(readings):
            raise ValueError("Each zone must be there once.")
        # A malformed event is not skipped: its alarm would seem to have ended.
        standing, recent = (
            tuple(filter(None, map(AlarmEvent.understood, events)))
            for events in (message.standing, message.recent)
        )
        return cls(message.run, message.time, message.uptime_s, tuple(readings), standing, recent, malformed)


class State(_Sent):
    online: bool = Field(strict=True)


class Command(_Named):
    version: Literal[1]
    change: Literal[Change.ACKNOWLEDGED, Change.SHELVED, Change.UNSHELVED, "seen_clear"]
    kind: Kind
    answers: _Text = Field(default="", description="The id of the raising or escalation that was seen")
    who: _Text = ""
    note: _Text = ""
    duration_s: _Figure = 0

    @classmethod
    def of(cls, subject: Subject, change: str, who: str, note: str, **more: object) -> Self:
        about = {"kind": subject.kind, "camera": subject.place.name, "zone": subject.place.zone}
        said = {"change": change, "who": who[:MAX_TEXT], "note": note[:MAX_TEXT]}
        return cls.model_validate({"version": 1, **about, **said, **more})

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, Place(self.camera, self.zone))
