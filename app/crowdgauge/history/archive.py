"""A log folder's record, opened for reading while it may still be written."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crowdgauge.alarms.events import Event
from crowdgauge.reading import WHOLE_FRAME, Limits, Place
from crowdgauge.records.log_folder import LogFolder
from crowdgauge.records.record import FILE_NAME, alarm_events, schema_version
from crowdgauge_engine.errors import UserError

FIGURES = ("count", "density", "peak_density")
_OLDEST_READABLE = 2
"""Later versions of the record added only indexes."""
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
    """The highest figures of each step: an average would hide a surge. NaN where nothing is known."""

    step_s: int
    times_s: NDArray[np.float64]
    figures: dict[str, NDArray[np.float64]]
    known_share: NDArray[np.float64]


@dataclass(frozen=True)
class LimitsChange:
    unix_s: int
    place: Place
    limits: Limits | None


@contextmanager
def open_archive(folder: Path) -> Iterator["Archive"]:
    path = folder / FILE_NAME
    if not path.is_file():
        raise UserError(f"{folder} is not a log folder: it has no {FILE_NAME}.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as record:
            record.row_factory = sqlite3.Row
            if schema_version(record, path) < _OLDEST_READABLE:
                LogFolder(folder).close()  # Which migrates it.
            yield Archive(record)
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


class Archive:
    def __init__(self, record: sqlite3.Connection) -> None:
        self.record = record

    def places(self, span: Span | None = None) -> list[Place]:
        """By camera, with the whole frame first."""
        bounds = (span.start_s - 59, span.end_s - 1) if span else (0, 2**62)
        rows = self.record.execute(
            "SELECT DISTINCT camera, zone FROM minutes WHERE unix_s BETWEEN ? AND ?", bounds
        )
        return sorted(
            map(tuple, rows), key=lambda place: (place[0].casefold(), place[1] != WHOLE_FRAME, place[1])
        )

    def span(self) -> Span | None:
        """All that it holds."""
        ends = [
            self.record.execute(f"SELECT {end}(unix_s) FROM readings WHERE camera = ?", (camera,)).fetchone()[
                0
            ]
            for camera in {camera for camera, _ in self.places()}
            for end in ("min", "max")
        ]
        return Span(min(ends), max(ends) + 1) if ends else None

    def watched(self, place: Place, span: Span) -> Span:
        """Without the time before the place was added to the venue, or after it was removed."""
        whole = self._whole
        assert whole is not None
        first_s, last_s = (
            self.record.execute(
                f"SELECT unix_s FROM readings WHERE camera = ?1 AND zone = ?2 AND unix_s BETWEEN "
                f"(SELECT {end}(unix_s) FROM minutes WHERE camera = ?1 AND zone = ?2) AND "
                f"(SELECT {end}(unix_s) + 59 FROM minutes WHERE camera = ?1 AND zone = ?2) "
                f"ORDER BY unix_s {order} LIMIT 1",
                place,
            ).fetchone()[0]
            for end, order in (("min", "ASC"), ("max", "DESC"))
        )
        start_s = max(span.start_s, first_s) if first_s > whole.start_s else span.start_s
        end_s = min(span.end_s, last_s + 1) if last_s + 1 < whole.end_s else span.end_s
        return Span(start_s, max(end_s, start_s))

    @cached_property
    def _whole(self) -> Span | None:
        return self.span()

    def curve(self, place: Place, span: Span, points: int) -> Curve:
        raw = span.seconds <= _MAX_RAW_SPAN_S
        table, known, grain_s = ("readings", "count(count)", 1) if raw else ("minutes", "sum(known_s)", 60)
        step_s = grain_s * max(-(-span.seconds // (points * grain_s)), 1)
        start_s = span.start_s // grain_s * grain_s
        values = np.full((-(-(span.end_s - start_s) // step_s), 1 + len(FIGURES)), np.nan)
        values[:, 0] = 0
        for index, *row in self.record.execute(
            f"""SELECT (unix_s - ?) / ?, {known}, max(count), max(density), max(peak_density) FROM {table}
                WHERE camera = ? AND zone = ? AND unix_s >= ? AND unix_s < ? GROUP BY 1""",
            (start_s, step_s, *place, start_s, span.end_s),
        ):
            values[index] = np.array(row, float)
        times_s = start_s + step_s * np.arange(len(values), dtype=np.float64)
        due_s = np.minimum(span.end_s - times_s, step_s)
        return Curve(
            step_s,
            times_s,
            dict(zip(FIGURES, values[:, 1:].T, strict=True)),
            np.minimum(values[:, 0] / due_s, 1),
        )

    def limits_changes(self) -> list[LimitsChange]:
        def limits(text: str | None) -> Limits | None:
            return (
                Limits(**{name: steps and tuple(steps) for name, steps in json.loads(text).items()})
                if text
                else None
            )

        rows = self.record.execute("SELECT unix_s, camera, zone, limits FROM limits ORDER BY id")
        return [LimitsChange(unix_s, (camera, zone), limits(text)) for unix_s, camera, zone, text in rows]

    def limits_during(self, place: Place, span: Span) -> list[tuple[Span, Limits]]:
        changes = [each for each in self.limits_changes() if each.place == place]
        ends_s = [each.unix_s for each in changes[1:]] + [span.end_s]
        periods = (
            (Span(max(each.unix_s, span.start_s), min(end_s, span.end_s)), each.limits)
            for each, end_s in zip(changes, ends_s, strict=False)
        )
        return [(period, limits) for period, limits in periods if limits and period.seconds > 0]

    def events(self) -> list[Event]:
        return alarm_events(self.record)
