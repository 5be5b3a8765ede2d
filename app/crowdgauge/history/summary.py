"""What a zone went through in a span, from every second of its record."""

from dataclasses import dataclass

from crowdgauge.history.archive import Archive, Span
from crowdgauge.readings import (
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    FIGURES,
    RISING,
    Level,
    Place,
    Status,
    listed_figures,
    range_text,
)

NOT_RECORDED = "not recorded"
_OF_PLACE = "FROM readings WHERE camera = ? AND zone = ? AND unix_s >= ? AND unix_s < ?"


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

    @property
    def blind_s(self) -> int:
        return sum(each.span.seconds for each in self.blind)


def summarise(archive: Archive, place: Place, span: Span) -> Summary:
    query, where = archive.record.execute, (*place.stored.values(), span.start_s, span.end_s)
    peaks = {}
    bounds = f"{COUNT_LOW}, {COUNT_HIGH}" if COUNT_LOW in archive.figures else "NULL, NULL"
    for key in (each for each in listed_figures() if each in archive.figures):
        value, unix_s, *ends = query(
            f"SELECT {FIGURES[key].worst}({key}), unix_s, {bounds} {_OF_PLACE}", where
        ).fetchone()
        if value is not None:
            peaks[key] = Peak(value, unix_s, range_text(*ends) if key == COUNT else "")
    kinds = query(f"SELECT level, model, origin, count(*) {_OF_PLACE} GROUP BY 1, 2, 3", where).fetchall()
    at_least_s = {
        level: sum(seconds for found, _, _, seconds in kinds if found in RISING[rank:])
        for rank, level in enumerate(RISING)
    }
    return Summary(
        watched := archive.watched(place, span),
        peaks,
        at_least_s if at_least_s[Level.NORMAL] else None,
        _blind_periods(archive, place, watched),
        sorted({kind["model"] for kind in kinds}),
        sorted({kind["origin"] for kind in kinds}),
    )


def _blind_periods(archive: Archive, place: Place, span: Span) -> list[Blind]:
    """Whatever lies between two counts, so also the time for which nothing was running.

    A second that came twice, as the clock was set back, is blind if it was so either time.
    """
    gaps = archive.record.execute(
        f"""SELECT before + 1, unix_s FROM (
                SELECT unix_s, lag(unix_s, 1, ?) OVER (ORDER BY unix_s) AS before
                FROM (SELECT unix_s {_OF_PLACE} GROUP BY 1 HAVING count(count) = count(*) UNION ALL SELECT ?)
            ) WHERE unix_s > before + 1""",
        (span.start_s - 1, *place.stored.values(), span.start_s, span.end_s, span.end_s),
    ).fetchall()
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
