"""A log folder's record, opened for reading while it may still be written."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crowdgauge.alarms.events import Event
from crowdgauge.readings import (
    COUNT,
    WHOLE_FRAME,
    Level,
    Limits,
    Origin,
    Place,
    Reading,
    Status,
    Unknown,
    listed_figures,
)
from crowdgauge.records.record import FILE_NAME, alarm_events, schema_version
from crowdgauge.records.schema import figures_in, migrate
from crowdgauge_engine.errors import UserError

_OLDEST_READABLE = 2
"""Later versions of the record added only indexes and figures."""
OF_PLACE = "camera = :camera AND zone = :zone"
_MAX_RAW_SPAN_S = 3 * 3600


@dataclass(frozen=True)
class Span:
    """From the start of its first second to the start of the one after its last."""

    start_s: int
    end_s: int

    @property
    def seconds(self) -> int:
        return self.end_s - self.start_s


@dataclass(frozen=True)
class Curve:
    """The worst figures of each step: an average would hide a surge. NaN where nothing is known."""

    step_s: int
    times_s: NDArray[np.float64]
    figures: dict[str, NDArray[np.float64]]
    known_share: NDArray[np.float64]

    def blind_s(self) -> NDArray[np.float64]:
        """The start and end of each stretch that holds blind time."""
        return np.asarray(self.times_s[0] + runs(self.known_share < 1) * self.step_s)


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first index of each stretch of true, and the one after its last."""
    return np.flatnonzero(np.diff(np.concatenate([[False], flags, [False]]))).reshape(-1, 2)


@dataclass(frozen=True)
class LimitsChange:
    unix_s: int
    place: Place
    limits: Limits


@contextmanager
def open_archive(folder: Path) -> Iterator["Archive"]:
    path = folder / FILE_NAME
    if not path.is_file():
        raise UserError(f"{folder} is not a log folder: it has no {FILE_NAME}.")
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as record,
            closing(sqlite3.connect("")) as copy,
        ):
            if (version := schema_version(record, path)) < _OLDEST_READABLE:
                record.backup(copy)
                migrate(copy, version)
            yield Archive(copy if version < _OLDEST_READABLE else record, folder)
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


class Archive:
    def __init__(self, record: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.is_from_0_4 = "alike" in (row[1] for row in record.execute("PRAGMA table_info(minutes)"))
        self.record, self.figures, record.row_factory = record, figures_in(record), sqlite3.Row

    def places(self, span: Span | None = None) -> list[Place]:
        """By camera, with the whole frame first."""
        bounds = (span.start_s - 59, span.end_s - 1) if span else (0, 2**62)
        rows = self.record.execute(
            """SELECT DISTINCT camera, zone FROM minutes WHERE unix_s BETWEEN ? AND ?""", bounds
        )
        places = (Place(*row) for row in rows)
        return sorted(places, key=lambda each: (each.name.casefold(), each.zone != WHOLE_FRAME, each.zone))

    def watched(self, place: Place, span: Span) -> Span:
        """Without the time before the place was added to the venue, or after it was removed."""
        whole, own = self.span, self._span_of(place)
        assert whole is not None
        start_s = max(span.start_s, own.start_s) if own.start_s > whole.start_s else span.start_s
        end_s = min(span.end_s, own.end_s) if own.end_s < whole.end_s else span.end_s
        return Span(start_s, max(end_s, start_s))

    @cached_property
    def span(self) -> Span | None:
        """All that it holds."""
        ends = [
            self.record.execute(f"SELECT {end}(unix_s) FROM readings WHERE camera = ?", (name,)).fetchone()[0]
            for name in {place.name for place in self.places()}
            for end in ("min", "max")
        ]
        return Span(min(ends), max(ends) + 1) if ends else None

    def _span_of(self, place: Place) -> Span:
        first_s, last_s = (
            self.record.execute(
                f"""SELECT {end}(unix_s) FROM readings WHERE {OF_PLACE} AND unix_s BETWEEN
                    (SELECT {end}(unix_s) FROM minutes WHERE {OF_PLACE}) AND
                    (SELECT {end}(unix_s) + 59 FROM minutes WHERE {OF_PLACE})""",
                place.stored,
            ).fetchone()[0]
            for end in ("min", "max")
        )
        return Span(first_s, last_s + 1)

    def curve(self, place: Place, span: Span, points: int) -> Curve:
        raw = span.seconds <= _MAX_RAW_SPAN_S
        table, known, grain_s = ("readings", "count(count)", 1) if raw else ("minutes", "sum(known_s)", 60)
        step_s = grain_s * max(-(-span.seconds // (points * grain_s)), 1)
        start_s = span.start_s // grain_s * grain_s
        values = np.full((-(-(span.end_s - start_s) // step_s), 1 + len(listed := listed_figures())), np.nan)
        values[:, 0] = 0
        worst = (f"{each.worst}({key})" if key in self.figures else "NULL" for key, each in listed.items())
        for index, *row in self.record.execute(
            f"""SELECT (unix_s - :start_s) / :step_s, {known}, {", ".join(worst)} FROM {table}
                WHERE {OF_PLACE} AND unix_s >= :start_s AND unix_s < :end_s GROUP BY 1""",
            place.stored | {"start_s": start_s, "step_s": step_s, "end_s": span.end_s},
        ):
            values[index] = np.array(row, float)
        times_s = start_s + step_s * np.arange(len(values), dtype=np.float64)
        due_s = np.minimum(span.end_s - times_s, step_s)
        figures = dict(zip(listed, values[:, 1:].T, strict=True))
        return Curve(step_s, times_s, figures, np.minimum(values[:, 0] / due_s, 1))

    def limits_changes(self) -> list[LimitsChange]:
        def limits(text: str | None) -> Limits:
            return {key: tuple(steps) for key, steps in json.loads(text or "{}").items() if steps}

        rows = self.record.execute("SELECT unix_s, limits, camera, zone FROM limits ORDER BY id")
        return [LimitsChange(unix_s, Place(*place), limits(text)) for unix_s, text, *place in rows]

    def limits_during(self, place: Place, span: Span) -> list[tuple[Span, Limits]]:
        changes = [each for each in self.limits_changes() if each.place == place]
        ends_s = [each.unix_s for each in changes[1:]] + [span.end_s]
        periods = (
            (Span(max(each.unix_s, span.start_s), min(end_s, span.end_s)), each.limits)
            for each, end_s in zip(changes, ends_s, strict=False)
        )
        return [(period, limits) for period, limits in periods if limits and period.seconds > 0]

    def counts(self, places: Sequence[Place], span: Span) -> NDArray[np.float64]:
        """Of one camera. A row for each recorded second: its time, and each place's count or NaN."""
        columns = ", ".join(["max(CASE zone WHEN ? THEN count END)"] * len(places))
        rows = self.record.execute(
            (
                f"SELECT unix_s, {columns} FROM readings WHERE camera = ? AND "
                "unix_s >= ? AND unix_s < ? GROUP BY 1"
            ),
            (*(each.zone for each in places), places[0].full_name, span.start_s, span.end_s),
        )
        return np.array(list(map(tuple, rows)), float).reshape(-1, 1 + len(places))

    def readings_at(self, camera: str, unix_s: int) -> list[Reading]:
        """Each with the level that it had, in place of its limits."""
        found = []
        for row in self.record.execute(
            "SELECT * FROM readings WHERE camera = ? AND unix_s = ?", (camera, unix_s)
        ):
            figures = {key: row[key] for key in self.figures if row[key] is not None} or {
                COUNT: Unknown(Status(row["status"]), "")
            }
            level = Level(row["level"]) if row["level"] else None
            found.append(
                Reading(
                    Place(camera, row["zone"]), figures, row["model"], Origin(row["origin"]), held_at=level
                )
            )
        return found

    def settings(self) -> list[tuple[int, str, str]]:
        """When each topic was set to what."""
        return list(map(tuple, self.record.execute("SELECT unix_s, topic, text FROM settings ORDER BY id")))

    def events(self) -> list[Event]:
        return alarm_events(self.record)
