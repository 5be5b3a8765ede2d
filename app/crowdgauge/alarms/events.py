"""Alarms, and what happens to them. The events are all that is stored: the alarms follow from them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from crowdgauge.reading import Level, Origin, Place, place_name

RENAMED = "renamed to "
"""How the note begins that ends an alarm whose whole story is then told again under its new name."""
RETOLD = "told again by its node"
"""The same, for a node's alarm of which this computer had missed a part."""


class Kind(StrEnum):
    CROWD = "crowd"
    SIGHT = "sight"
    CONTACT = "contact"
    """With a watched node, or with the broker."""
    FAULT = "fault"
    """Of this computer."""
    TEST = "test"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """A later release's kind is an alarm all the same, and keeps its name."""
        if not (isinstance(value, str) and re.fullmatch(r"[a-z][\w -]{0,39}", value)):
            return None
        kind = str.__new__(cls, value)
        kind._name_ = kind._value_ = value
        return kind


class Change(StrEnum):
    RAISED = "raised"
    ESCALATED = "escalated"
    EASED = "eased"
    ACKNOWLEDGED = "acknowledged"
    CLEARED = "cleared"
    SHELVED = "shelved"
    UNSHELVED = "unshelved"


CALLS = (Change.RAISED, Change.ESCALATED)
"""The changes that somebody must answer."""


@dataclass(frozen=True)
class Subject:
    """What an alarm is about. There is at most one alarm for each."""

    kind: Kind
    camera: str
    zone: str

    @property
    def place(self) -> Place:
        return self.camera, self.zone


@dataclass(frozen=True)
class Event:
    unix_s: float
    subject: Subject
    change: Change
    origin: Origin
    level: Level | None = None
    note: str = ""
    """The operator's, or else our own account of why."""
    who: str = ""
    until_s: float | None = None
    """The end of a shelving."""

    @property
    def id(self) -> str:
        """The same whenever it is sent again, also after a restart."""
        told = (self.unix_s, self.subject.kind.value, self.subject.place, self.change.value)
        return hashlib.sha256(repr(told).encode()).hexdigest()[:16]

    def __str__(self) -> str:
        alarm = f"{headline(self.subject.kind, self.level).lower()} alarm {self.change}"
        by = f" by {self.who}" if self.who else ""
        return f"{place_name(self.subject.place)}: {alarm}{by}{f' ({self.note})' if self.note else ''}"


@dataclass(frozen=True)
class Alarm:
    subject: Subject
    origin: Origin
    level: Level
    """`UNKNOWN` for lost sight, lost contact and faults."""
    raised_s: float
    call: str
    """The id of its latest raising or escalation. An acknowledgement answers that, and no other."""
    acknowledged_by: str | None = None
    note: str = ""
    """Why it was raised."""


def headline(kind: Kind, level: Level | None) -> str:
    if kind in (Kind.SIGHT, Kind.CONTACT):
        return f"Lost {kind}"
    return (level if level and kind is Kind.CROWD else kind).replace("_", " ").capitalize()


def after(alarm: Alarm | None, event: Event) -> Alarm | None:
    """An alarm that worsens has to be acknowledged again."""
    if event.change is Change.RAISED and event.level:
        return Alarm(event.subject, event.origin, event.level, event.unix_s, event.id, note=event.note)
    if alarm is None or event.change is Change.CLEARED:
        return None
    if event.change is Change.ACKNOWLEDGED:
        return replace(alarm, acknowledged_by=event.who)
    if event.change is Change.ESCALATED and event.level:
        return replace(alarm, level=event.level, call=event.id, acknowledged_by=None)
    if event.change is Change.EASED and event.level:
        return replace(alarm, level=event.level)
    return alarm


def still_open(events: Iterable[Event]) -> list[Event]:
    """The raisings and shelvings that nothing has ended."""
    openings = {Change.CLEARED: Change.RAISED, Change.UNSHELVED: Change.SHELVED}
    found: dict[tuple[Subject, Change], Event] = {}
    for event in events:
        if event.change in openings:
            found.pop((event.subject, openings[event.change]), None)
        elif event.change in openings.values():
            found[event.subject, event.change] = event
    return list(found.values())


def in_brief(standing: Iterable[Event]) -> list[Event]:
    """No more than it takes to arrive at the same alarms. A zone can swing between two levels all day."""
    kept: dict[tuple[Subject, Change], Event] = {}
    for event in standing:
        outdated = (Change.EASED, Change.ACKNOWLEDGED) if event.change is Change.ESCALATED else ()
        for change in (event.change, *outdated):
            kept.pop((event.subject, change), None)
        kept[event.subject, event.change] = event
    return list(kept.values())


def ending(opening: Event, unix_s: float, why: str) -> Event:
    change = Change.CLEARED if opening.change is Change.RAISED else Change.UNSHELVED
    return Event(unix_s, opening.subject, change, opening.origin, opening.level, why)
