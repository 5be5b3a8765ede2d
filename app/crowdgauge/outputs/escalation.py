"""What one receiver is told, and when. Pure: the time comes with each snapshot."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from crowdgauge.alarms.events import CALLS, TEST, Alarm, Change, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import duration_text, local_time
from crowdgauge.presenting.alarm_words import present_state
from crowdgauge.readings import RISING, WHOLE_FRAME, Level, Origin, Place, Status
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.venue.links import Receiver

_GATHER_S, _MOST_LINES = 4, 10
_NEWS = {Change.ACKNOWLEDGED: "Acknowledged", Change.CLEARED: "Ended", Change.EASED: "Eased"}


@dataclass(frozen=True)
class Message:
    title: str
    text: str
    unix_s: float
    level: Level | None = None
    """Of what it calls somebody to."""
    pictured: Place | None = field(default=None, compare=False)


class Escalation:
    def __init__(self, receiver: Receiver, own_fault: Subject) -> None:
        self._receiver, self._own_fault = receiver, own_fault
        self.told: dict[str, tuple[str, float]] = {}
        """For each alarm that it knows of: the call that it was told, and when it last heard of it."""
        self._events: int | None = None

    def messages(self, now: Snapshot, *, reminding: bool) -> list[Message]:
        alarms = now.alarms
        fresh = alarms.recent[
            max(
                len(alarms.recent)
                - alarms.events
                + (alarms.events if self._events is None else self._events),
                0,
            ) :
        ]
        self._events, calls, reminders = alarms.events, list[Alarm](), list[Alarm]()
        messages = self._news(
            [each for each in fresh if _key(each.subject) in self.told and each.change in _NEWS], now
        )
        unanswered_s = _unanswered_since(alarms.standing)
        for alarm in (
            each for each in alarms.raised.values() if self._concerns(each, now) and not each.acknowledged_by
        ):
            call, heard_s = self.told.get(_key(alarm.subject), (None, 0))
            if call is None and now.unix_s - unanswered_s[alarm.subject] < self._receiver.after_s:
                continue
            if call != alarm.call:
                calls.append(alarm)
            elif (
                reminding
                and alarm.level is Level.CRITICAL
                and now.unix_s - heard_s >= self._receiver.remind_s
            ):
                reminders.append(alarm)
        lost_s = [now.unix_s - each.raised_s for each in calls if each.subject.kind is Kind.SIGHT]
        if lost_s and max(lost_s) < _GATHER_S and _more_may_be_lost(now):
            calls = [each for each in calls if each.subject.kind is not Kind.SIGHT]
        self.told |= {_key(each.subject): (each.call, now.unix_s) for each in (*calls, *reminders)}
        for due, lead in (
            (calls, "Unanswered: " * bool(self._receiver.after_s)),
            (reminders, "Still unanswered: "),
        ):
            for headline in dict.fromkeys(each.subject.kind.headline(each.level) for each in due):
                alike = [each for each in due if each.subject.kind.headline(each.level) == headline]
                messages.append(_call(alike, lead + headline, now))
        return messages

    def _concerns(self, alarm: Alarm, now: Snapshot) -> bool:
        receiver, (kind, place) = self._receiver, alarm.subject
        # A video that is opened beside live cameras must not call the stewards out.
        if alarm.subject == self._own_fault or (alarm.origin is not Origin.LIVE and now.venue.is_live):
            return False
        if alarm.subject == TEST:
            return True
        if kind.traits.graded:
            grave = RISING.index(alarm.level) >= RISING.index(Level(receiver.from_level))
        else:
            grave = receiver.from_level != "critical" or kind in (receiver.kinds or ())
        own = (
            name == place.full_name and (zone == place.zone or WHOLE_FRAME in (zone, place.zone))
            for name, zone in receiver.zones or ()
        )
        return (
            grave
            and kind in (receiver.kinds or [kind])
            and (not (receiver.zones and kind.traits.of_places) or any(own))
        )

    def _news(self, events: list[Event], now: Snapshot) -> list[Message]:
        ended = {_key(each.subject) for each in events if each.change is Change.CLEARED}
        self.told = {key: each for key, each in self.told.items() if key not in ended}
        events = [
            each
            for each in events
            if not each.note.startswith("renamed to")
            and (each.subject, each.change) != (TEST, Change.CLEARED)
        ]
        messages = []
        for change, word in _NEWS.items():
            if alike := [each for each in events if each.change is change]:
                title = f"{word}: {_places([each.subject for each in alike])}"
                messages.append(_message(title, map(_told, alike), alike[0].origin, now))
        return messages


def _key(subject: Subject) -> str:
    return json.dumps([subject.kind, *subject.place.stored.values()])


def _unanswered_since(standing: Iterable[Event]) -> dict[Subject, float]:
    """An escalation starts the wait again only if the alarm had been answered."""
    since_s: dict[Subject, float] = {}
    for event in standing:
        if event.change in CALLS:
            since_s.setdefault(event.subject, event.unix_s)
        elif event.change is Change.ACKNOWLEDGED:
            since_s.pop(event.subject, None)
    return since_s


def _more_may_be_lost(now: Snapshot) -> bool:
    """Cameras that go together are found out one after another."""
    silent = {each.subject.place.name for each in now.alarms.shelves} | {
        each.place.name for each in now.alarms.raised if each.kind is Kind.SIGHT
    }
    return any(
        view.unknown and view.unknown.status is not Status.ENDED and view.settings.name not in silent
        for view in now.views
    )


def _places(subjects: list[Subject]) -> str:
    return str(subjects[0].place) if len(subjects) == 1 else f"{len(subjects)} places"


def _told(event: Event) -> str:
    what = f"{event.subject.kind.headline(event.level)} at {event.subject.place}"
    how = {Change.ACKNOWLEDGED: f"{event.who} has it", Change.EASED: "it has eased to that"}.get(
        event.change, "the alarm ended"
    )
    return f"{what}: {how} at {local_time(event.unix_s):%H:%M}" + (f" ({event.note})." if event.note else ".")


def _call(alarms: list[Alarm], headline: str, now: Snapshot) -> Message:
    def line(alarm: Alarm) -> str:
        waited = f", {duration_text(now.unix_s - alarm.raised_s)} ago" * (now.unix_s - alarm.raised_s >= 10)
        where = f"{alarm.subject.place}: " * (len(alarms) > 1)
        state = (
            "This is how an alarm arrives"
            if alarm.subject == TEST
            else present_state(alarm, now).replace("  ·  ", ", ")
        )
        return f"{where}{state}. Since {local_time(alarm.raised_s):%H:%M:%S}{waited}."

    first = alarms[0]
    title = (
        "Test alarm" if first.subject == TEST else f"{headline}: {_places([each.subject for each in alarms])}"
    )
    pictured = first.subject.place if first.subject.kind.traits.graded else None
    return _message(title, map(line, alarms), first.origin, now, first.level, pictured)


def _message(
    title: str,
    lines: Iterable[str],
    origin: Origin,
    now: Snapshot,
    level: Level | None = None,
    pictured: Place | None = None,
) -> Message:
    told = list(lines)
    told[_MOST_LINES:] = [f"And {len(told) - _MOST_LINES} more."] * (len(told) > _MOST_LINES)
    mark = "" if origin is Origin.LIVE else f"{origin.upper()}: "
    return Message(
        mark + title, "\n".join([*told, *filter(None, [now.venue.name])]), now.unix_s, level, pictured
    )
