"""Alarms, and what happens to them. The events are all that is stored: the alarms follow from them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from crowdgauge.alarms.kinds import Kind
from crowdgauge.readings import Level, Origin, Place, Sort

MAX_SHELF_S = 12 * 3600
CLOCK_TOLERANCE_S = 2.0
"""Within it, a node's clock is taken to be right."""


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


class Subject(NamedTuple):
    """What an alarm is about. There is at most one alarm for each."""

    kind: Kind
    place: Place

    def as_recorded(self) -> "Subject":
        return Subject(self.kind, self.place.as_recorded())


TEST = Subject(Kind.TEST, Place("Test alarm", sort=Sort.PART))
BROKER_CONTACT = Subject(Kind.CONTACT, Place("MQTT broker", sort=Sort.PART))


def contact_with(node: str) -> Subject:
    return Subject(Kind.CONTACT, Place(node, sort=Sort.NODE))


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
        told = (
            self.unix_s,
            self.subject.kind.value,
            tuple(self.subject.place.stored.values()),
            self.change.value,
        )
        return hashlib.sha256(repr(told).encode()).hexdigest()[:16]

    def stored(self) -> dict[str, object]:
        return vars(self) | self.subject.place.stored | {"kind": self.subject.kind}

    def is_again(self, raising: "Event") -> bool:
        """Whether both raise the same alarm. Its kind and its start identify it, under whatever name."""
        slack_s = 2 * CLOCK_TOLERANCE_S * (self.subject == raising.subject)
        return self.subject.kind == raising.subject.kind and abs(self.unix_s - raising.unix_s) <= slack_s

    def __str__(self) -> str:
        alarm = f"{self.subject.kind.headline(self.level).lower()} alarm {self.change}"
        by = f" by {self.who}" if self.who else ""
        return f"{self.subject.place}: {alarm}{by}{f' ({self.note})' if self.note else ''}"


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
