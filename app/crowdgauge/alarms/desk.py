"""Every alarm of a venue: what stands, acknowledging, shelving, and when to sound."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from threading import RLock

from crowdgauge.alarms.events import (
    CALLS,
    RENAMED,
    Alarm,
    Change,
    Event,
    Kind,
    Subject,
    after,
    ending,
    still_open,
)
from crowdgauge.alarms.judge import Conditions, Judge
from crowdgauge.clock import StepWatch
from crowdgauge.reading import (
    WHOLE_FRAME,
    WORST_FIRST,
    Level,
    Origin,
    Place,
    Reading,
    Unknown,
    place_name,
)
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError

MAX_SHELF_S = 12 * 3600
_MAX_STEP_S = 1.0
"""After the computer has slept, the time that passed was not watched."""
_TEST = Subject(Kind.TEST, "Test alarm", WHOLE_FRAME)


class AnswersAnother(UserError):
    """An acknowledgement of an earlier alarm, or of a lower level, must not silence this one."""


@dataclass(frozen=True)
class Moment:
    steady_s: float
    """Dwell times go by this, which no change of the clock disturbs."""
    local: datetime


class AlarmDesk:
    """Any thread may call it."""

    def __init__(self, now: Callable[[], Moment]) -> None:
        self._now, self.lock = now, RLock()
        self.listeners: list[Callable[[Event], None]] = []
        self.ask_node: Callable[[str, Event], None] = lambda _node, _event: None
        self.soundings = 0
        """Goes up each time that the alarm should be heard."""
        self._alarms: dict[Subject, Alarm] = {}
        self._latest: dict[Subject, Alarm] = {}
        """Those that have ended too."""
        self._stories: dict[Subject, list[Event]] = {}
        self._shelves: dict[Subject, Event] = {}
        self._judge = Judge(self._alarms, self._shelves)
        self._origins: dict[Place, Origin] = {}
        self._conditions: Conditions = {}
        self._nodes: tuple[str, ...] = ()
        self._updated_s = self._sounded_s = now().steady_s
        self._clock = StepWatch(now().local.timestamp(), self._updated_s)

    def node_of(self, subject: Subject) -> str | None:
        """The watched node that judges it, if this desk does not."""
        node, slash, _ = subject.camera.partition("/")
        return node if slash and node in self._nodes else None

    def judges(self, subject: Subject) -> bool:
        if subject.kind in (Kind.CROWD, Kind.SIGHT):
            return subject.place in self._origins
        return subject == _TEST or subject in self._conditions

    def alarm(self, subject: Subject) -> Alarm | None:
        return self._alarms.get(subject)

    def trouble(self, subject: Subject) -> Unknown | None:
        return self._conditions.get(subject)

    def alarms(self) -> list[Alarm]:
        """Those that need somebody first, then the worst, then the oldest."""
        with self.lock:
            shown = [each for each in self._alarms.values() if self._watched(each.subject)]
        return sorted(
            shown,
            key=lambda each: (each.acknowledged_by is not None, WORST_FIRST.index(each.level), each.raised_s),
        )

    def shelves(self) -> list[Event]:
        with self.lock:
            return [each for each in self._shelves.values() if self._watched(each.subject)]

    def restore(self, events: Iterable[Event]) -> None:
        """From the record of an earlier run. Alarms of cameras that are not open lie dormant."""
        with self.lock:
            present = {*self._alarms, *self._shelves}
            for event in events:
                if event.subject not in present:
                    self._apply(event)
            self._sounded_s = -float("inf")

    def standing(self) -> list[Event]:
        """All that has happened to the alarms and shelves of this moment."""
        with self.lock:
            return self.shelves() + [event for each in self.alarms() for event in self._stories[each.subject]]

    def rename(self, places: dict[Place, Place]) -> None:
        """Alarms and shelves go with their place to its new name, unheard."""
        with self.lock:
            places = {old: new for old, new in places.items() if old != new}
            now_s, standing = (
                self._now().local.timestamp(),
                [each for each in self.standing() if each.subject.place in places],
            )
            events = [
                ending(each, now_s, f"{RENAMED}{place_name(places[each.subject.place])}")
                for each in still_open(standing)
            ]
            for each in standing:
                events.append(replace(each, subject=Subject(each.subject.kind, *places[each.subject.place])))
            for event in events:
                self.tell(event)
            self._origins = {places.get(place, place): origin for place, origin in self._origins.items()}
            self._judge.rename(places)

    def update(self, readings: Sequence[Reading], venue: Venue, conditions: Conditions | None = None) -> None:
        with self.lock:
            now = self._now()
            step_s, self._updated_s = min(now.steady_s - self._updated_s, _MAX_STEP_S), now.steady_s
            self._follow_places({reading.place: reading.origin for reading in readings})
            self._follow_others(venue.nodes, conditions or {})
            self._run_shelves_down(now)
            is_open = venue.hours.open_at(now.local)
            for verdict in self._judge.verdicts(readings, self._conditions, venue.alarms, step_s, is_open):
                self._emit(*verdict)
            ignored = any(alarm.acknowledged_by is None for alarm in self.alarms())
            if ignored and now.steady_s - self._sounded_s >= venue.alarms.remind_s:
                self.sound()

    def acknowledge(self, alarm: Alarm, who: str, note: str = "") -> None:
        """`alarm` is as the operator saw it."""
        with self.lock:
            who, current = require_name(who), self._alarms.get(alarm.subject)
            latest = self._latest.get(alarm.subject, alarm)
            if latest.call != alarm.call:
                worse = latest.raised_s == alarm.raised_s
                news = f"It has become {latest.level}" if worse else "It ended and was raised anew"
                raise AnswersAnother(f"{news} meanwhile: acknowledge it again.")
            # One that has just ended by itself still gets its name and note.
            event = self._event(
                alarm.subject, Change.ACKNOWLEDGED, (current or alarm).level, note.strip(), who
            )
            self.tell(event)  # At once, since a node that is down could never confirm it.
            if node := self.node_of(alarm.subject):
                self.ask_node(node, event)
            if current and alarm.subject == _TEST:
                self._emit(_TEST, Change.CLEARED)

    def shelve(self, subject: Subject, duration_s: float, who: str, note: str = "") -> None:
        """Ends the alarm and keeps it from being raised for a time, unless the crowd becomes critical."""
        with self.lock:
            alarm = self._alarms.get(subject)
            if alarm and alarm.level is Level.CRITICAL:
                raise UserError("A critical alarm cannot be shelved: acknowledge it instead.")
            until_s = self._now().local.timestamp() + min(duration_s, MAX_SHELF_S)
            self._decide(self._event(subject, Change.SHELVED, None, note.strip(), require_name(who), until_s))

    def unshelve(self, subject: Subject) -> None:
        with self.lock:
            if subject in self._shelves:
                self._decide(self._event(subject, Change.UNSHELVED, note="ended early"))

    def test(self) -> None:
        with self.lock:
            if _TEST in self._alarms:
                self.sound()
            else:
                self._emit(_TEST, Change.RAISED, Level.NORMAL)

    def _watched(self, subject: Subject) -> bool:
        return self.judges(subject) or self.node_of(subject) is not None

    def _decide(self, shelving: Event) -> None:
        if node := self.node_of(shelving.subject):
            self.ask_node(node, shelving)
            return
        self.tell(shelving)
        if shelving.change is Change.SHELVED:
            self._clear(shelving.subject, "shelved")

    def _follow_others(self, nodes: tuple[str, ...], conditions: Conditions) -> None:
        before = [subject for subject in self._alarms if self._watched(subject)]
        self._nodes, self._conditions = nodes, conditions
        for subject in before:
            if not self._watched(subject):
                self._clear(subject, "no longer watched")

    def _run_shelves_down(self, now: Moment) -> None:
        """A shelf lasts for as long as was asked, whichever way the clock is set meanwhile."""
        step_s = self._clock.step_s(now.local.timestamp(), now.steady_s)
        for subject, shelf in list(self._shelves.items()):
            until_s = (shelf.until_s or 0) + step_s
            if self.node_of(subject):
                continue
            if not 0 < until_s - now.local.timestamp() <= MAX_SHELF_S + 60:
                self._emit(subject, Change.UNSHELVED, note="its time was up")
            elif step_s:
                self.tell(replace(shelf, unix_s=now.local.timestamp(), until_s=until_s))

    def _follow_places(self, origins: dict[Place, Origin]) -> None:
        for place, origin in self._origins.items():
            if origins.get(place) is not origin:
                for kind in (Kind.CROWD, Kind.SIGHT):
                    self._clear(Subject(kind, *place), "no longer watched")
                self._judge.forget(place)
        self._origins = origins

    def _clear(self, subject: Subject, why: str) -> None:
        if alarm := self._alarms.get(subject):
            self._emit(subject, Change.CLEARED, alarm.level, why)

    def _emit(self, subject: Subject, change: Change, level: Level | None = None, note: str = "") -> None:
        self.tell(self._event(subject, change, level, note))
        if change in CALLS:
            self.sound()

    def _event(
        self,
        subject: Subject,
        change: Change,
        level: Level | None = None,
        note: str = "",
        who: str = "",
        until_s: float | None = None,
    ) -> Event:
        # What has no camera of its own belongs with the live ones, if there are any.
        origins = {*self._origins.values(), *[Origin.LIVE] * bool(self._nodes)}
        shared = next((each for each in Origin if each in origins), Origin.SIMULATED)
        earlier = self._alarms.get(subject) or self._shelves.get(subject)
        origin = earlier.origin if earlier else self._origins.get(subject.place, shared)
        note, who = as_stored(note), as_stored(who)
        return Event(self._now().local.timestamp(), subject, change, origin, level, note, who, until_s)

    def tell(self, event: Event) -> None:
        """For callers that hold the lock."""
        self._apply(event)
        for listener in self.listeners:
            listener(event)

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

    def sound(self) -> None:
        self.soundings, self._sounded_s = self.soundings + 1, self._now().steady_s


def require_name(who: str) -> str:
    if not who.strip():
        raise UserError("Give your name, for the record.")
    return who.strip()


def as_stored(text: str) -> str:
    """A text field can cut an emoji in half, and half of one cannot be stored."""
    return text.encode(errors="replace").decode()
