"""Decides, from readings and faults, which alarms are raised, eased and cleared."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from crowdgauge.alarms.dwell import CrowdDwell, SightDwell
from crowdgauge.alarms.events import Alarm, Change, Event, Kind, Subject
from crowdgauge.reading import RISING, WHOLE_FRAME, Level, Place, Reading, Status, Unknown, figures_text
from crowdgauge.venue.model import AlarmSettings

Conditions: TypeAlias = dict[Subject, Unknown | None]
"""What else is watched beside the zones, each with what is wrong with it."""
_Verdicts: TypeAlias = Iterator[tuple[Subject, Change, Level, str]]


class Judge:
    def __init__(self, alarms: Mapping[Subject, Alarm], shelves: Mapping[Subject, Event]) -> None:
        """Those are the desk's, as they stand at any moment."""
        self._alarms, self._shelves = alarms, shelves
        self._crowds: defaultdict[Place, CrowdDwell] = defaultdict(CrowdDwell)
        self._sights: defaultdict[Place, SightDwell] = defaultdict(SightDwell)
        self._troubles: defaultdict[Subject, SightDwell] = defaultdict(SightDwell)

    def forget(self, place: Place) -> None:
        self._crowds.pop(place, None)
        self._sights.pop(place, None)

    def rename(self, places: dict[Place, Place]) -> None:
        self._crowds |= {new: self._crowds.pop(old) for old, new in places.items() if old in self._crowds}
        self._sights |= {new: self._sights.pop(old) for old, new in places.items() if old in self._sights}

    def verdicts(
        self,
        readings: Sequence[Reading],
        conditions: Conditions,
        settings: AlarmSettings,
        step_s: float,
        is_open: bool,
    ) -> _Verdicts:
        for subject, trouble in conditions.items():
            yield from self._condition(subject, trouble, settings, step_s, is_open)
        by_camera = defaultdict(list)
        for reading in readings:
            by_camera[reading.camera].append(reading)
            yield from self._crowd(reading, settings, step_s)
        for whole, *zones in by_camera.values():
            if whole.zone == WHOLE_FRAME:
                yield from self._sight(whole, zones, settings, step_s, is_open)

    def _crowd(self, reading: Reading, settings: AlarmSettings, step_s: float) -> _Verdicts:
        subject = Subject(Kind.CROWD, *reading.place)
        if reading.limits is None:
            yield from self._clear(subject, "its limits were removed")
            return
        raised = alarm.level if (alarm := self._alarms.get(subject)) else None
        level = self._crowds[reading.place].level(reading, raised, step_s, settings)
        lowest = Level.CRITICAL if subject in self._shelves else settings.lowest
        if level is raised:
            return
        if RISING.index(level) < RISING.index(lowest):
            yield from self._clear(subject, figures_text(reading))
        elif raised is None:
            yield subject, Change.RAISED, level, figures_text(reading, level)
        else:
            worse = RISING.index(level) > RISING.index(raised)
            yield subject, Change.ESCALATED if worse else Change.EASED, level, figures_text(reading, level)

    def _sight(
        self, whole: Reading, zones: list[Reading], settings: AlarmSettings, step_s: float, is_open: bool
    ) -> _Verdicts:
        """A camera that shows none of its zones is one alarm, not one for each."""
        blind = zones[0] if zones and all(zone.count is None for zone in zones) else whole
        if whole.status is Status.OBSCURED and zones and blind is whole:
            blind = next(zone for zone in zones if zone.count is not None)  # Its zones say where.
        judged = {whole.place: blind}
        if blind.status is Status.OK:
            judged |= {zone.place: zone for zone in zones}
        for place in (whole.place, *(zone.place for zone in zones)):
            subject = Subject(Kind.SIGHT, *place)
            if subject in self._shelves or Subject(Kind.SIGHT, *whole.place) in self._shelves:
                yield from self._clear(subject, "shelved")
            elif not is_open or whole.status is Status.ENDED:
                yield from self._clear(subject, "the replay has ended" if is_open else "the venue has closed")
            elif reading := judged.get(place):
                raised = subject in self._alarms
                if not self._sights[place].lost(reading.status, raised, step_s, settings):
                    yield from self._clear(subject, "in sight again")
                elif not raised:
                    cause = f": {reading.reason}".rstrip(": .") if reading.status is Status.OBSCURED else ""
                    yield subject, Change.RAISED, Level.UNKNOWN, f"{reading.status}{cause}"

    def _condition(
        self, subject: Subject, trouble: Unknown | None, settings: AlarmSettings, step_s: float, is_open: bool
    ) -> _Verdicts:
        status, raised = trouble.status if trouble else Status.OK, subject in self._alarms
        if subject in self._shelves or (subject.kind is Kind.CONTACT and not is_open):
            yield from self._clear(subject, "shelved" if is_open else "the venue has closed")
        elif not self._troubles[subject].lost(status, raised, step_s, settings):
            yield from self._clear(subject, "in order again")
        elif trouble and not raised:
            # The broker's reason names its host, which is not for webhooks.
            yield (
                subject,
                Change.RAISED,
                Level.UNKNOWN,
                trouble.reason if subject.kind is Kind.FAULT else status,
            )

    def _clear(self, subject: Subject, why: str) -> _Verdicts:
        if alarm := self._alarms.get(subject):
            yield subject, Change.CLEARED, alarm.level, why
