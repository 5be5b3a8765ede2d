"""Any span of the record as one CSV file: by the second, by the minute, or its alarms."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from crowdgauge.clock import local_time
from crowdgauge.history.archive import Archive, Span
from crowdgauge.history.incidents import incidents
from crowdgauge.readings import FIGURES
from crowdgauge.records import csv_log
from crowdgauge.records.names import as_text_cell
from crowdgauge_engine.files import write_whole

_HOUR_S = 3600
_ALARM_COLUMNS = ("camera", "zone", "kind", "change", "level", "origin", "who", "note")


def export_csv(archive: Archive, span: Span, path: Path) -> None:
    """Every camera's rows, in the log's own columns. The byte-order mark tells Excel that it is UTF-8."""
    cameras, log = sorted({place.name for place in archive.places(span)}), csv_log.LOGS["counts"]
    own = log.rows if archive.is_from_0_4 else "TRUE"

    def pieces() -> Iterator[bytes]:
        yield "\N{ZERO WIDTH NO-BREAK SPACE}".encode() + log.header
        for start_s in range(span.start_s, span.end_s, _HOUR_S):
            rows = archive.record.execute(
                f"""SELECT * FROM readings WHERE camera IN ({",".join("?" * len(cameras))})
                    AND {own} AND unix_s >= ? AND unix_s < ? ORDER BY unix_s, id""",
                (*cameras, start_s, min(start_s + _HOUR_S, span.end_s)),
            )
            yield log.lines(rows)

    write_whole(path, pieces())


def export_minutes(archive: Archive, span: Span, path: Path) -> None:
    """Each minute's worst figures, and for how many of its seconds there was a count."""
    figures = {
        key: each for key, each in FIGURES.items() if key in archive.figures and (each.listed or each.step_of)
    }
    rows = archive.record.execute(
        f"""SELECT unix_s, camera, zone, known_s, {", ".join(figures)} FROM minutes
            WHERE unix_s > ? AND unix_s < ? ORDER BY unix_s, camera, zone""",
        (span.start_s - 60, span.end_s),
    )
    cells = (
        [
            _time(row[0]),
            *row[1:4],
            *(
                value if value is None else round(value, each.decimals)
                for value, each in zip(row[4:], figures.values(), strict=True)
            ),
        ]
        for row in rows
    )
    _write(path, ["time", "camera", "zone", "known_s", *figures], cells)


def export_alarms(archive: Archive, span: Span, path: Path) -> None:
    rows = (
        [_time(each.unix_s), _time(alarm.start_s), *(each.stored()[column] for column in _ALARM_COLUMNS)]
        for alarm in incidents(archive.events(), span, archive.places(span))
        for each in alarm.events
    )
    _write(path, ["time", "raised", *_ALARM_COLUMNS], rows)


def _time(unix_s: float) -> str:
    return local_time(unix_s).isoformat(timespec="seconds")


def _write(path: Path, columns: list[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows(
        [as_text_cell(each) if isinstance(each, str) else each for each in row]
        for row in chain[Sequence[object]]([columns], rows)
    )
    write_whole(path, [text.getvalue().encode("utf-8-sig")])
