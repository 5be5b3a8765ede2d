"""What a zone went through in a span, from every second of its record."""

import json
from dataclasses import dataclass
from itertools import pairwise

from crowdgauge.history.archive import Archive, Span
from crowdgauge.readings import (
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    FIGURES,
    GAP,
    RISING,
    Level,
    Place,
    Status,
    listed_figures,
    range_text,
)

NOT_RECORDED = "not recorded"
_OF_PLACE = "FROM readings WHERE camera = ? AND zone = ? AND unix_s >= ? AND unix_s < ?"
_MINUTES, _ALIKE = _OF_PLACE.replace("readings", "minutes"), "known_s = 60 AND alike IS NOT NULL"


@dataclass(frozen=True)
class Peak:
    value: float
    unix_s: int
    range: str
    """Of the count, at that moment."""


@dataclass(frozen=True)
class Blind:
    span: Span
    causes: tuple[str, ...]
    """The longest first."""


@dataclass(frozen=True)
class Summary:
    watched: Span
    """The part of the span in which the place was in the venue."""
    peaks: dict[str, Peak]
    """For each figure that was ever known."""
    at_least_s: dict[Level, int] | None
    """Seconds at each level or worse; None if no level was ever judged."""
    blind: list[Blind]
    models: list[str]
    origins: list[str]
    totals: dict[str, float]
    """Of a line."""
    had_gap: bool

    @property
    def blind_s(self) -> int:
        return sum(each.span.seconds for each in self.blind)


def summarise(archive: Archive, place: Place, span: Span) -> Summary:
    """Whole minutes are looked up first, so that of weeks only a few are read second by second."""
    query, names = archive.record.execute, tuple(place.stored.values())
    whole_minutes = -(-span.start_s // 60) * 60, span.end_s // 60 * 60
    first_s, last_s = whole_minutes if whole_minutes[0] < whole_minutes[1] else (span.end_s, span.end_s)
    edges = [(span.start_s, first_s), (last_s, span.end_s)]
    bounds = f"{COUNT_LOW}, {COUNT_HIGH}" if COUNT_LOW in archive.figures else "NULL, NULL"
    worst = ", ".join(f"{FIGURES[key].worst}({key})" for key in archive.figures)
    parts = [query(f"SELECT {worst} {_OF_PLACE}", (*names, *each)).fetchone() for each in edges]
    parts.append(query(f"SELECT {worst} {_MINUTES}", (*names, first_s, last_s)).fetchone())
    seen = {
        key: own
        for key, *found in zip(archive.figures, *parts, strict=True)
        if (own := [each for each in found if each is not None])
    }
    peaks = {}
    for key in (each for each in listed_figures() if each in seen):
        value = (max if FIGURES[key].worst == "max" else min)(seen[key])
        minute = query(
            f"SELECT unix_s, unix_s + 60 {_MINUTES} AND {key} = ? LIMIT 1", (*names, first_s, last_s, value)
        ).fetchall()
        for within in (edges[0], *minute, edges[1]):
            if found := query(
                f"SELECT unix_s, {bounds} {_OF_PLACE} AND {key} = ? LIMIT 1", (*names, *within, value)
            ).fetchone():
                peaks[key] = Peak(value, found[0], range_text(*found[1:]) if key == COUNT else "")
                break
    unlike = [*edges, *_unlike_minutes(archive, names, first_s, last_s)]
    kinds = [
        row
        for each in unlike
        for row in query(
            f"SELECT level, model, origin, count(*) {_OF_PLACE} GROUP BY 1, 2, 3", (*names, *each)
        )
    ]
    if archive.is_from_0_4:
        alike = query(f"SELECT alike, count(*) {_MINUTES} AND {_ALIKE} GROUP BY 1", (*names, first_s, last_s))
        kinds += [(*json.loads(kind), 60 * minutes) for kind, minutes in alike]
    at_least_s = {
        level: sum(seconds for found, _, _, seconds in kinds if found in RISING[rank:])
        for rank, level in enumerate(RISING)
    }
    return Summary(
        watched := archive.watched(place, span),
        peaks,
        at_least_s if at_least_s[Level.NORMAL] else None,
        _blind_periods(archive, place, watched, unlike),
        sorted({model for _, model, _, _ in kinds}),
        sorted({origin for _, _, origin, _ in kinds}),
        {key: sum(own) for key, own in seen.items() if FIGURES[key].worst == "sum"},
        any(seen.get(GAP, ())),
    )


def _unlike_minutes(
    archive: Archive, names: tuple[str, ...], first_s: int, last_s: int
) -> list[tuple[int, int]]:
    """The stretches that are not made of minutes with sixty counts of one level, model and origin."""
    alike = (
        archive.record.execute(f"SELECT unix_s {_MINUTES} AND {_ALIKE}", (*names, first_s, last_s))
        if archive.is_from_0_4
        else ()
    )
    starts_s = [first_s - 60, *(each for (each,) in alike), last_s]
    return [(one + 60, other) for one, other in pairwise(starts_s) if other > one + 60]


def _blind_periods(archive: Archive, place: Place, span: Span, unlike: list[tuple[int, int]]) -> list[Blind]:
    """Whatever lies between two counts, so also the time for which nothing was running.

    A second that came twice, as the clock was set back, is blind if it was so either time.
    """
    gaps: list[list[int]] = []
    for start_s, end_s in sorted((max(one, span.start_s), min(other, span.end_s)) for one, other in unlike):
        known = archive.record.execute(
            f"SELECT unix_s {_OF_PLACE} GROUP BY 1 HAVING count(count) = count(*)",
            (*place.stored.values(), start_s, end_s),
        )
        for one, other in pairwise([start_s - 1, *(each for (each,) in known), end_s]):
            if other > one + 1:
                gaps += [] if gaps and gaps[-1][1] == one + 1 else [[one + 1, other]]
                gaps[-1][1] = other
    periods = []
    for start_s, end_s in gaps:
        seconds = dict(
            archive.record.execute(
                f"SELECT status, count(*) {_OF_PLACE} GROUP BY 1", (*place.stored.values(), start_s, end_s)
            )
        )
        seconds[NOT_RECORDED] = end_s - start_s - sum(seconds.values())
        seconds.pop(Status.OK, None)
        causes = sorted((cause for cause in seconds if seconds[cause] > 0), key=lambda cause: -seconds[cause])
        periods.append(Blind(Span(start_s, end_s), tuple(causes)))
    return periods
