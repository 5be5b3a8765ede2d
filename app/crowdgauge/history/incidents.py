"""An alarm's events, from its raising to its end, as one incident."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from crowdgauge.alarms.events import Change, Event, Subject
from crowdgauge.history.archive import Span
from crowdgauge.readings import WORST_FIRST, Level, Place


@dataclass(eq=False)
class Incident:
    events: list[Event]

    @property
    def subject(self) -> Subject:
        return self.events[0].subject

    @property
    def start_s(self) -> float:
        return self.events[0].unix_s

    @property
    def end_s(self) -> float | None:
        """None while it has not been seen to end."""
        return next((each.unix_s for each in self.events if each.change is Change.CLEARED), None)

    @property
    def worst(self) -> Level | None:
        return min((each.level for each in self.events), key=WORST_FIRST.index)

    @property
    def headline(self) -> str:
        return self.subject.kind.headline(self.worst)

    @property
    def acknowledgements(self) -> list[Event]:
        return [each for each in self.events if each.change is Change.ACKNOWLEDGED]


def incidents(events: Iterable[Event], span: Span, places: Collection[Place]) -> list[Incident]:
    """Those that overlap the span, oldest first. `places` were watched in it: an alarm that was left open
    for another says nothing of this time.
    """
    found: list[Incident] = []
    latest: dict[Subject, Incident] = {}
    for event in events:
        if event.change is Change.RAISED:
            # After a renaming, or a gap in a node's messages, an alarm is ended and told again.
            for told in [each for each in latest.values() if (each.end_s or 0) > event.unix_s]:
                if told.events[0].is_again(event) and told in found:
                    found.remove(told)
            found.append(Incident([event]))
            latest[event.subject] = found[-1]
        elif event.subject in latest and event.change not in (Change.SHELVED, Change.UNSHELVED):
            latest[event.subject].events.append(event)
    found = [
        each for each in found if each.start_s >= span.start_s or each.end_s or each.subject.place in places
    ]
    # An event can come within the second after the last reading.
    return [
        each
        for each in found
        if each.start_s <= span.end_s + 1 and (each.end_s or span.end_s) >= span.start_s
    ]


def crowd_alarms(found: Iterable[Incident], place: Place | None = None) -> list[Incident]:
    """Those that say that a limit was broken, at that place or anywhere."""
    return [each for each in found if each.subject.kind.traits.graded and place in (None, each.subject.place)]
