"""Every alarm of a venue: what stands, acknowledging, shelving, and when to sound."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdgauge.alarms.events import (
    CALLS,
    MAX_SHELF_S,
    TEST,
    Alarm,
    Change,
    Event,
    Subject,
    after,
    ending,
    still_open,
)
from crowdgauge.alarms.rules import RULES, Conditions, Facts
from crowdgauge.clock import Clock, StepWatch, local_time
from crowdgauge.readings import RISING, WORST_FIRST, Level, Origin, Place, Reading
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError

_MAX_STEP_S = 1.0
"""After the computer has slept, the time that passed was not watched."""
_MOST_RECENT = 500


class AnswersAnother(UserError):
    """An acknowledgement of an earlier alarm, or of a lower level, must not silence this one."""


@dataclass(frozen=True)
class AlarmState:
    raised: Mapping[Subject, Alarm]
    """Those that need somebody first, then the worst, then the oldest."""
    shelves: tuple[Event, ...]
    standing: tuple[Event, ...]
    """All that has happened to those alarms and shelves."""
    recent: tuple[Event, ...]
    events: int
    """How many there have been."""
    soundings: int
    """Goes up each time that the alarm should be heard."""
    conditions: Conditions


class Alarms:
    """One thread at a time: the station sees to that."""

    def __init__(self, clock: Clock, on_event: Callable[[Event], None]) -> None:
        self._clock, self._on_event = clock, on_event
        self._alarms, self._shelves = dict[Subject, Alarm](), dict[Subject, Event]()
        self._latest: dict[Subject, Alarm] = {}
        """Those that have ended too."""
        self._stories, self._dormant = dict[Subject, list[Event]](), dict[Subject, list[Event]]()
        self._memory: dict[Subject, Any] = {}
        self._origins: dict[Place, Origin] = {}
        self._conditions: Conditions = {}
        self._nodes: tuple[str, ...] = ()
        self._recent, self._events, self._soundings = deque[Event](maxlen=_MOST_RECENT), 0, 0
        self._updated_s = self._sounded_s = clock.steady_s()
        self._setting = StepWatch(clock)

    def state(self) -> AlarmState:
        def urgency(alarm: Alarm) -> tuple[bool, int, float]:
            return alarm.acknowledged_by is not None, WORST_FIRST.index(alarm.level), alarm.raised_s

        raised = {each.subject: each for each in sorted(self._alarms.values(), key=urgency)}
        shelves = tuple(each for each in self._shelves.values() if self._watches(each.subject))
        standing = (*shelves, *(event for subject in raised for event in self._stories[subject]))
        recent = tuple(self._recent)
        return AlarmState(raised, shelves, standing, recent, self._events, self._soundings, self._conditions)

    def alarm(self, subject: Subject) -> Alarm | None:
        return self._alarms.get(subject)

    def judges(self, subject: Subject) -> bool:
        if subject.kind.traits.of_places:
            return subject.place in self._origins
        return subject == TEST or subject in self._conditions

    def restore(self, events: Iterable[Event]) -> None:
        """From the record of an earlier run. Alarms lie dormant until their place is watched."""
        stories = defaultdict(list)
        for event in events:
            stories[event.subject].append(event)
        self._dormant |= {subject: story for subject, story in stories.items() if still_open(story)}
        self._sounded_s = -math.inf
        self._wake()

    def rename(self, places: Mapping[Place, Place]) -> None:
        """Alarms and shelves go with their place to its new name, unheard."""
        places = {old: new for old, new in places.items() if old != new}

        def moved(subject: Subject) -> Subject:
            return Subject(subject.kind, places.get(subject.place, subject.place))

        standing = [each for each in self.state().standing if each.subject.place in places]
        for each in still_open(standing):
            self.tell(ending(each, self._clock.unix_s(), f"renamed to {places[each.subject.place]}"))
        for each in standing:
            self.tell(replace(each, subject=moved(each.subject)))
        self._origins = {places.get(place, place): origin for place, origin in self._origins.items()}
        self._memory = {moved(subject): dwell for subject, dwell in self._memory.items()}

    def update(self, readings: Sequence[Reading], venue: Venue, conditions: Conditions | None = None) -> None:
        now_s = self._clock.steady_s()
        step_s, self._updated_s = min(now_s - self._updated_s, _MAX_STEP_S), now_s
        self._follow({each.place: each.origin for each in readings}, venue.nodes, conditions or {})
        self._run_shelves_down()
        is_open = venue.hours.open_at(local_time(self._clock.unix_s()))
        held = self._alarms, self._shelves, self._memory
        facts = Facts(readings, self._conditions, venue, step_s, is_open, *held)
        for rule in RULES:
            for verdict in rule(facts):
                self._set(*verdict)
        ignored = any(alarm.acknowledged_by is None for alarm in self._alarms.values())
        if ignored and now_s - self._sounded_s >= venue.alarms.remind_s:
            self.sound()

    def acknowledge(self, alarm: Alarm, who: str, note: str = "") -> Event:
        """`alarm` is as the operator saw it. One that has just ended still gets its name and note."""
        who, subject = require_name(who), alarm.subject
        latest = self._latest.get(subject, alarm)
        if latest.call != alarm.call:
            worse = latest.raised_s == alarm.raised_s
            news = f"It has become {latest.level}" if worse else "It ended and was raised anew"
            raise AnswersAnother(f"{news} meanwhile: acknowledge it again.")
        event = self._event(subject, Change.ACKNOWLEDGED, self._alarms.get(subject, alarm).level, note, who)
        self.tell(event)  # A node's too, since one that is down could never confirm it.
        if subject == TEST and TEST in self._alarms:
            self.tell(self._event(TEST, Change.CLEARED))
        return event

    def shelve(self, subject: Subject, duration_s: float, who: str, note: str = "") -> Event:
        """Ends the alarm and keeps it from being raised for a time, unless the crowd becomes critical.

        For a node's alarm it only returns the request.
        """
        if (alarm := self._alarms.get(subject)) and alarm.level is Level.CRITICAL:
            raise UserError("A critical alarm cannot be shelved: acknowledge it instead.")
        event = self._event(subject, Change.SHELVED, None, note, require_name(who))
        event = replace(event, until_s=event.unix_s + min(duration_s, MAX_SHELF_S))
        if not subject.place.node:
            self.tell(event)
            self._set(subject, None, "shelved")
        return event

    def unshelve(self, subject: Subject, why: str = "ended early") -> Event:
        event = self._event(subject, Change.UNSHELVED, note=why)
        if subject in self._shelves and not subject.place.node:
            self.tell(event)
        return event

    def test(self) -> None:
        if TEST not in self._alarms:
            self.tell(self._event(TEST, Change.RAISED, Level.NORMAL))
        self.sound()

    def tell(self, event: Event) -> None:
        self._apply(event)
        self._recent.append(event)
        self._events += 1
        self._on_event(event)

    def sound(self) -> None:
        self._soundings, self._sounded_s = self._soundings + 1, self._clock.steady_s()

    def _watches(self, subject: Subject) -> bool:
        return subject.place.node in self._nodes or self.judges(subject)

    def _follow(self, origins: dict[Place, Origin], nodes: tuple[str, ...], conditions: Conditions) -> None:
        gone = {place for place, origin in self._origins.items() if origins.get(place) is not origin}
        self._origins, self._nodes, self._conditions = origins, nodes, conditions
        for subject in [each for each in self._alarms if each.place in gone or not self._watches(each)]:
            self._set(subject, None, "no longer watched")
        if gone:
            self._memory = {each: dwell for each, dwell in self._memory.items() if each.place not in gone}
        self._wake()

    def _wake(self) -> None:
        for stored in list(self._dormant):
            if self._watches(subject := Subject(stored.kind, stored.place.among(self._nodes))):
                story = self._dormant.pop(stored)
                for event in () if subject in self._alarms or subject in self._shelves else story:
                    self._apply(replace(event, subject=subject))

    def _run_shelves_down(self) -> None:
        """A shelf lasts for as long as was asked, whichever way the clock is set meanwhile."""
        step_s, now_s = self._setting.step_s(), self._clock.unix_s()
        for shelf in [each for each in self._shelves.values() if not each.subject.place.node]:
            until_s = (shelf.until_s or 0) + step_s
            if not 0 < until_s - now_s <= MAX_SHELF_S + 60:
                self.unshelve(shelf.subject, "its time was up")
            elif step_s:
                self.tell(replace(shelf, unix_s=now_s, until_s=until_s))

    def _set(self, subject: Subject, level: Level | None, why: str) -> None:
        before = alarm.level if (alarm := self._alarms.get(subject)) else None
        if level is before:
            return
        change = Change.RAISED if level else Change.CLEARED
        if level and before:
            change = Change.ESCALATED if RISING.index(level) > RISING.index(before) else Change.EASED
        self.tell(self._event(subject, change, level or before, why))
        if change in CALLS:
            self.sound()

    def _event(
        self, subject: Subject, change: Change, level: Level | None = None, note: str = "", who: str = ""
    ) -> Event:
        # What has no camera of its own belongs with the live ones, if there are any.
        origins = {*self._origins.values(), *[Origin.LIVE] * bool(self._nodes)}
        shared = next((each for each in Origin if each in origins), Origin.SIMULATED)
        earlier = self._alarms.get(subject) or self._shelves.get(subject)
        origin = earlier.origin if earlier else self._origins.get(subject.place, shared)
        return Event(self._clock.unix_s(), subject, change, origin, level, as_stored(note), as_stored(who))

    def _apply(self, event: Event) -> None:
        subject = event.subject
        if event.change is Change.SHELVED:
            self._shelves[subject] = event
        elif event.change is Change.UNSHELVED:
            self._shelves.pop(subject, None)
        else:
            story = self._stories.pop(subject, [])
            if alarm := after(self._alarms.pop(subject, None), event):
                self._alarms[subject] = self._latest[subject] = alarm
                self._stories[subject] = [event] if event.change is Change.RAISED else [*story, event]


def require_name(who: str) -> str:
    if not who.strip():
        raise UserError("Give your name, for the record.")
    return who.strip()


def as_stored(text: str) -> str:
    """A text field can cut an emoji in half, and half of one cannot be stored."""
    return text.strip().encode(errors="replace").decode()
