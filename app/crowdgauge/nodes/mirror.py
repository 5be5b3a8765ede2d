"""Keeps a node's alarms among this computer's. The node alone judges them, and has the last word."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from crowdgauge.alarms.events import (
    CALLS,
    CLOCK_TOLERANCE_S,
    MAX_SHELF_S,
    Alarm,
    Change,
    Event,
    Subject,
    after,
    ending,
)
from crowdgauge.alarms.state import Alarms, AnswersAnother
from crowdgauge.nodes.messages import AlarmEvent, Command, Heard
from crowdgauge.readings import Place

_SHELVING = (Change.SHELVED, Change.UNSHELVED)
_MISSED = "ended while its node was out of contact"


class Mirror:
    def __init__(
        self, node: str, alarms: Alarms, send: Callable[[tuple[str, Command]], None], now_s: float
    ) -> None:
        self._node, self._alarms, self._send, self._since_s = node, alarms, send, now_s
        self.clock_ahead_s = 0.0
        self._now_s = now_s
        self._seen: set[str] | None = None
        self._calls: dict[Subject, str] = {}
        """The id of the event by which each alarm last called for somebody."""
        self._unconfirmed: dict[Subject, Command] = {}

    def follow(self, message: Heard, now_s: float) -> None:
        """`now_s` is this computer's time of day, by which the node's events are dated."""
        ahead_s = message.time.timestamp() - now_s
        self.clock_ahead_s, self._now_s = ahead_s if abs(ahead_s) > CLOCK_TOLERANCE_S else 0, now_s
        for each in message.recent:
            if self._event(each).unix_s >= self._since_s if self._seen is None else each.id not in self._seen:
                self._take([each])
        self._seen = {each.id for each in message.recent}
        stories, shelves = defaultdict(list), {}
        for each in message.standing:
            event = self._event(each)
            if event.change in _SHELVING:
                shelves[event.subject] = event
            else:
                stories[event.subject].append(each)
        ours = (each for each in self._alarms.state().raised if each.place.node == self._node)
        for subject in dict.fromkeys([*stories, *ours]):
            self._agree(subject, stories[subject])
        self._agree_on_shelves(shelves)

    def ask(self, event: Event) -> None:
        duration_s, call = (
            event.until_s - event.unix_s if event.until_s else 0,
            self._calls.get(event.subject, ""),
        )
        command = Command.of(
            event.subject, event.change, event.who, event.note, answers=call, duration_s=duration_s
        )
        if event.change is Change.ACKNOWLEDGED:
            self._unconfirmed[event.subject] = command
        self._send((self._node, command))

    def _event(self, told: AlarmEvent) -> Event:
        unix_s = min(max(told.time.timestamp() - self.clock_ahead_s, 0), self._now_s)
        until_s = None
        if told.until:
            until_s = min(max(told.until.timestamp() - self.clock_ahead_s, 0), self._now_s + MAX_SHELF_S)
        subject = Subject(told.kind, Place(told.camera, told.zone, self._node))
        return Event(unix_s, subject, told.change, told.origin, told.level, told.note, told.who, until_s)

    def _take(self, story: Sequence[AlarmEvent]) -> None:
        calling = None
        for told in story:
            event = self._event(told)
            ours = self._alarms.alarm(event.subject)
            if event.change is Change.RAISED and ours:
                self._end(ours, _MISSED)
            echo = event.change is Change.ACKNOWLEDGED and ours and ours.acknowledged_by == event.who
            if event.change in (Change.RAISED, *_SHELVING) or (ours and not echo):
                self._alarms.tell(event)
                if event.change in CALLS:
                    self._calls[event.subject], calling = told.id, event.subject
        if calling and (alarm := self._alarms.alarm(calling)) and alarm.acknowledged_by is None:
            self._alarms.sound()

    def _agree(self, subject: Subject, story: Sequence[AlarmEvent]) -> None:
        """Mends whatever was missed, as while this computer was off."""
        ours, theirs = self._alarms.alarm(subject), reduce(after, map(self._event, story), None)
        call = next((each.id for each in reversed(story) if each.change in CALLS), "")
        asked = self._unconfirmed.pop(subject, None)
        if ours and theirs:
            same_start = abs(ours.raised_s - theirs.raised_s) <= 2 * CLOCK_TOLERANCE_S
            same_call = self._calls.get(subject, call if same_start else None) == call
            if asked and asked.answers == call and theirs.acknowledged_by is None:
                self._unconfirmed[subject] = asked
                self._send((self._node, asked))
                theirs = replace(theirs, acknowledged_by=ours.acknowledged_by)
            if same_call and (ours.level, ours.acknowledged_by) == (theirs.level, theirs.acknowledged_by):
                self._calls[subject] = call
                return
            self._end(ours, "told again by its node" if same_start else _MISSED)
        elif ours:
            self._end(ours, _MISSED)
        if theirs:
            self._take(story)

    def _agree_on_shelves(self, theirs: dict[Subject, Event]) -> None:
        ours = {each.subject: each for each in self._alarms.state().shelves}
        for subject, shelf in ours.items():
            if subject.place.node == self._node and subject not in theirs:
                self._alarms.tell(ending(shelf, self._now_s, _MISSED))
        for subject, shelf in theirs.items():
            if subject not in ours:
                self._alarms.tell(shelf)

    def _end(self, alarm: Alarm, why: str) -> None:
        self._alarms.tell(Event(self._now_s, alarm.subject, Change.CLEARED, alarm.origin, alarm.level, why))


def obey(alarms: Alarms, command: Command) -> None:
    """At the node, what `Mirror.ask` has sent. Raises ValueError or UserError if it makes no sense there."""
    subject = command.subject
    if not alarms.judges(subject):
        raise ValueError("There is no such alarm here.")
    if command.change is Change.SHELVED:
        alarms.shelve(subject, command.duration_s, command.who, command.note)
    elif command.change is Change.UNSHELVED:
        alarms.unshelve(subject)
    elif (alarm := alarms.alarm(subject)) and alarm.acknowledged_by is None:
        # Whoever gave it is not here to be asked again, so a late answer is let go.
        with suppress(AnswersAnother):
            alarms.acknowledge(replace(alarm, call=command.answers), command.who, command.note)
