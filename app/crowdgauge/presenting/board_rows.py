"""What the board says of each zone, worst first."""

from dataclasses import dataclass, replace

from crowdgauge.presenting import wording
from crowdgauge.readings import (
    COUNT,
    FIGURES,
    GAP,
    RATE,
    WHOLE_FRAME,
    WORST_FIRST,
    Level,
    Origin,
    Place,
    Reading,
    Sort,
    worst,
)
from crowdgauge.station.snapshot import Snapshot

_UNKNOWN = {Sort.GROUP: "A member is unknown", Sort.OCCUPANCY: "A door is not seen"}
_TRENDS = {1: "↑ rising", 0: "→ steady", -1: "↓ falling", None: ""}


@dataclass(frozen=True)
class BoardRow:
    place: Place
    level: Level | None
    title: str
    subtitle: str
    word: str
    count: str
    range: str
    details: str
    trend: str
    age: str

    def __str__(self) -> str:
        return ", ".join(filter(None, list(vars(self).values())[2:]))


def with_held_levels(snapshot: Snapshot) -> Snapshot:
    """As people are shown it."""

    def held(readings: tuple[Reading, ...]) -> tuple[Reading, ...]:
        levels = ((each, snapshot.held_levels.get(each.place)) for each in readings)
        return tuple(
            replace(each, held_at=level)
            if each.count is not None and level and worst(level, each.level) is not each.level
            else each
            for each, level in levels
        )

    views = tuple(
        replace(view, readings=held(view.readings), lines=held(view.lines)) for view in snapshot.views
    )
    nodes = replace(snapshot.nodes, readings=held(snapshot.nodes.readings))
    return replace(snapshot, views=views, readings=held(snapshot.readings), nodes=nodes)


def board_rows(snapshot: Snapshot) -> list[BoardRow]:
    """A camera without zones stands in for them. As in the banner, unanswered alarms come first."""
    alarms, rows = snapshot.alarms.raised.values(), []
    zoned = {
        (each.place.node, each.place.name)
        for each in snapshot.everything
        if each.place.zone != WHOLE_FRAME and each.place.sort is not Sort.LINE
    }
    gravest_last = sorted(alarms, key=lambda each: -WORST_FIRST.index(each.level))
    raised = {each.subject.place: each.level for each in gravest_last if each.subject.kind.traits.graded}
    unanswered = {each.subject.place for each in alarms if each.acknowledged_by is None}
    for reading in snapshot.everything:
        place = reading.place
        if place.zone != WHOLE_FRAME or (place.node, place.name) not in zoned:
            row = _row(reading, raised.get(place), snapshot)
            calling = unanswered and unanswered & {place, place.whole, Place(place.node)}
            rows.append((not calling, WORST_FIRST.index(worst(row.level, raised.get(place))), row))
    return [row for *_, row in sorted(rows, key=lambda ranked: ranked[:2])]


def _row(reading: Reading, raised: Level | None, snapshot: Snapshot) -> BoardRow:
    place, known = reading.place, reading.count is not None
    title, subtitle = place.zone, place.full_name
    if place.sort is Sort.LINE:
        subtitle, known = f"{subtitle}, line", reading.value(RATE) is not None
    elif place.sort is not Sort.CAMERA or place.zone == WHOLE_FRAME:
        sort = {Sort.CAMERA: "whole view", Sort.OCCUPANCY: "inside"}.get(place.sort, place.sort)
        title, subtitle = place.name, f"{place.node}, {sort}" if place.node else sort
    details = _details(reading)
    # No picture beside a node's zone says that the node is at fault, or that it is not live.
    if lost := snapshot.nodes.unknowns.get(place.node or place.name):
        details = [wording.NODE_STATES[lost.status]]
    elif place.node and reading.origin is not Origin.LIVE:
        details.insert(0, reading.origin.upper())
    if raised and not known:
        details.insert(0, f"{raised.capitalize()} alarm stands")
    level, age_s = reading.level if known else Level.UNKNOWN, reading.age_s if known else None
    return BoardRow(
        *(place, level, title, subtitle),
        word=level.capitalize() if level else "No alarm set",
        count=wording.headline_figure(reading) if known else "",
        range="a minute" if known and place.sort is Sort.LINE else wording.count_range(reading),
        details=" · ".join(details),
        trend=wording.forecast(reading)
        or (_TRENDS[snapshot.trends.get(place)] if known and place.sort is not Sort.LINE else ""),
        age="" if age_s is None else "under 1 s old" if age_s < 1 else f"{age_s:.0f} s old",
    )


def _details(reading: Reading) -> list[str]:
    if reading.count is None:
        return [_UNKNOWN.get(reading.place.sort) or wording.STATES[reading.status]]
    known = ((FIGURES[key], value) for key, value in reading.values().items() if value is not None)
    figures = [figure.brief.format(figure.number(value)) for figure, value in known if figure.brief]
    full = [f"{reading.count / steps[-1]:.0%} full"] if (steps := reading.limits.get(COUNT)) else []
    gap = ["has a gap: correct it"] * bool(reading.value(GAP))
    return [
        *["easing"] * reading.is_easing,
        *gap,
        *filter(None, [wording.movement(reading)]),
        *figures,
        *full,
    ]
