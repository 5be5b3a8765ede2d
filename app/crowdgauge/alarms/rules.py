"""One rule for each kind of alarm. A rule says at what level each of its alarms should stand, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from crowdgauge.alarms.dwell import CrowdDwell, UnknownDwell
from crowdgauge.alarms.events import Alarm, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.movement import MovementDwell, goes_wrong_way, jams, movement_text
from crowdgauge.readings import RISING, WHOLE_FRAME, Level, Place, Reading, Sort, Status, Unknown
from crowdgauge.venue.model import AlarmSettings, Venue

Conditions: TypeAlias = Mapping[Subject, Unknown | None]
"""What else is watched beside the zones, each with what is wrong with it."""
Verdicts: TypeAlias = Iterator[tuple[Subject, Level | None, str]]
"""Without a level, there is no alarm."""
_Dwell = TypeVar("_Dwell")
_OF_MOVEMENT = (Kind.JAM, Kind.WRONG_WAY, Kind.SURGE)


@dataclass(frozen=True)
class Facts:
    readings: Sequence[Reading]
    conditions: Conditions
    venue: Venue
    step_s: float
    is_open: bool
    alarms: Mapping[Subject, Alarm]
    shelves: Mapping[Subject, Event]
    memory: dict[Subject, Any]

    @property
    def settings(self) -> AlarmSettings:
        return self.venue.alarms

    def dwell(self, subject: Subject, new: Callable[[], _Dwell]) -> _Dwell:
        dwell: _Dwell = self.memory.get(subject) or self.memory.setdefault(subject, new())
        return dwell

    def stays_unknown(self, subject: Subject, status: Status) -> bool:
        raised = subject in self.alarms
        return self.dwell(subject, UnknownDwell).lasts(status, raised, self.step_s, self.settings)


def crowds(facts: Facts) -> Verdicts:
    for reading in facts.readings:
        subject = Subject(Kind.CROWD, reading.place)
        if not reading.limits:
            yield subject, None, "its limits were removed"
            continue
        raised = alarm.level if (alarm := facts.alarms.get(subject)) else None
        level = facts.dwell(subject, CrowdDwell).level(reading, raised, facts.step_s, facts.settings)
        lowest = Level.CRITICAL if subject in facts.shelves else facts.settings.lowest
        if RISING.index(level) >= RISING.index(lowest):
            yield subject, level, reading.text(level)
        elif raised and level is not raised:
            yield subject, None, reading.text()


def movement(facts: Facts) -> Verdicts:
    cameras = [each for each in facts.venue.cameras if each.measures_motion]
    zones = {Place(camera.name, zone.name): (camera, zone) for camera in cameras for zone in camera.zones}
    watched = set()
    for reading in (each for each in facts.readings if zones and each.place in zones):
        camera, zone = zones[reading.place]
        applies = {
            Kind.SURGE: camera.calibration,
            Kind.JAM: camera.calibration and zone.is_walkway,
            Kind.WRONG_WAY: zone.one_way is not None,
        }
        for subject in (Subject(kind, reading.place) for kind, does in applies.items() if does):
            watched.add(subject)
            dwell, raised = facts.dwell(subject, MovementDwell), subject in facts.alarms
            judge = jams if subject.kind is Kind.JAM else goes_wrong_way
            holds = (
                dwell.surges(reading, raised, facts.step_s)
                if subject.kind is Kind.SURGE
                else judge(reading, raised)
            )
            lasts = dwell.lasts(holds, raised, facts.step_s, facts.settings) and subject not in facts.shelves
            if lasts != raised:
                yield subject, Level.WARNING if lasts else None, movement_text(reading)
    for subject in [each for each in facts.alarms if each.kind in _OF_MOVEMENT and not each.place.node]:
        if subject not in watched:
            yield subject, None, "its movement is no longer judged"


def lost_sight(facts: Facts) -> Verdicts:
    """A camera that shows none of its zones is one alarm, not one for each."""
    cameras = defaultdict(list)
    for reading in facts.readings:
        if reading.place.sort in (Sort.CAMERA, Sort.LINE):
            cameras[reading.place.name].append(reading)
    for whole, *zones in (each for each in cameras.values() if each[0].place.zone == WHOLE_FRAME):
        seen = [zone for zone in zones if zone.count is not None]
        camera = zones[0] if zones and not seen else whole
        if seen and whole.status is Status.OBSCURED:
            camera = seen[0]  # Its zones say where.
        for reading in (whole, *zones):
            subject = Subject(Kind.SIGHT, reading.place)
            judged = camera if reading is whole else reading
            if subject in facts.shelves or Subject(Kind.SIGHT, whole.place) in facts.shelves:
                yield subject, None, "shelved"
            elif not facts.is_open or whole.status is Status.ENDED:
                yield subject, None, "the replay has ended" if facts.is_open else "the venue has closed"
            elif reading is not whole and camera.unknown:
                continue
            elif not facts.stays_unknown(subject, judged.status):
                yield subject, None, "in sight again"
            elif why := judged.unknown:
                cause = f": {why.reason}".rstrip(": .") if why.status is Status.OBSCURED else ""
                yield subject, Level.UNKNOWN, f"{why.status}{cause}"


def faults_and_lost_contact(facts: Facts) -> Verdicts:
    for subject, trouble in facts.conditions.items():
        contact = subject.kind is Kind.CONTACT
        if subject in facts.shelves or (contact and not facts.is_open):
            yield subject, None, "shelved" if facts.is_open else "the venue has closed"
        elif not facts.stays_unknown(subject, trouble.status if trouble else Status.OK):
            yield subject, None, "in order again"
        elif trouble:
            # The broker's reason names its host, which is not for webhooks.
            yield subject, Level.UNKNOWN, trouble.status if contact else trouble.reason


RULES: list[Callable[[Facts], Verdicts]] = [faults_and_lost_contact, crowds, movement, lost_sight]
