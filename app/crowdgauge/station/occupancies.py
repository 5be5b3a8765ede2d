"""The venue's places that are counted at their doors. One thread at a time: the station sees to that."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta

from crowdgauge.clock import local_time
from crowdgauge.measuring.figures import combined
from crowdgauge.measuring.inside import Inside
from crowdgauge.readings import COUNT, Origin, Place, Reading, Status, Unknown
from crowdgauge.venue.model import Venue
from crowdgauge.venue.totals import NEVER, Member, Occupancy

_STARTING_S = 20
_UNHEARD = Unknown(Status.OFFLINE, "Its node has not told of it.")


def members_among(members: Iterable[Member], readings: Sequence[Reading]) -> list[Reading]:
    by_name = {(each.place.full_name, each.place.zone): each for each in readings}
    return [
        by_name.get(each) or Reading(Place(*each), {COUNT: _UNHEARD}, "", Origin.LIVE) for each in members
    ]


def _day(occupancy: Occupancy, unix_s: float) -> date:
    """It begins at the reset."""
    moment = local_time(unix_s)
    return (
        date.min
        if occupancy.reset == NEVER
        else moment.date() - timedelta(f"{moment:%H:%M}" < occupancy.reset)
    )


class Occupancies:
    def __init__(self) -> None:
        self._inside, self._followed_s = dict[str, Inside](), dict[str, float]()
        self._restored = False
        self._earlier: Mapping[str, tuple[float, float]] = {}

    def of(self, name: str) -> Inside | None:
        return self._inside.get(name)

    def rename(self, places: Mapping[Place, Place]) -> None:
        for old, new in places.items():
            if old != new and old == Place.of_occupancy(old.name) and old.name in self._inside:
                self._inside[new.name] = self._inside.pop(old.name)

    def restore(self, earlier: Mapping[str, tuple[float, float]]) -> None:
        """When each was last known in an earlier run, and its people then. Only the first folder's apply."""
        self._earlier = {} if self._restored else earlier
        self._restored = True

    def follow(self, venue: Venue, readings: Sequence[Reading], unix_s: float, steady_s: float) -> list[str]:
        """Returns those that it has reset."""
        self._inside = {each.name: self._inside.get(each.name) or Inside() for each in venue.occupancies}
        reset = []
        for each in venue.occupancies:
            inside, today = self._inside[each.name], _day(each, unix_s)
            if each.name in self._earlier:
                known_s, people = self._earlier[each.name]
                self._earlier = {name: rest for name, rest in self._earlier.items() if name != each.name}
                inside.set_to(inside.people + people * (_day(each, known_s) == today), has_gap=True)
            if _day(each, self._followed_s.get(each.name, unix_s)) < today:
                inside.set_to(0)
                reset.append(each.name)
            self._followed_s[each.name] = unix_s
            inside.follow(members_among(each.lines, readings), steady_s, _STARTING_S)
        return reset

    def readings(self, venue: Venue, readings: Sequence[Reading]) -> Iterable[Reading]:
        for each in venue.occupancies:
            doors = members_among(each.lines, readings)
            figures = (self._inside.get(each.name) or Inside()).figures(doors)
            yield combined(Place.of_occupancy(each.name), figures, doors, each.limits)
