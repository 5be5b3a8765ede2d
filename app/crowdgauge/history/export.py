"""Any span of the record as one CSV file."""

from collections.abc import Iterator
from pathlib import Path

from crowdgauge.history.archive import Archive, Span
from crowdgauge.records import csv_log
from crowdgauge_engine.files import write_whole

_HOUR_S = 3600


def export_csv(archive: Archive, span: Span, path: Path) -> None:
    """Every camera's rows, in the log's own columns. The byte-order mark tells Excel that it is UTF-8."""
    cameras = sorted({place.name for place in archive.places(span)})

    def pieces() -> Iterator[bytes]:
        yield "\N{ZERO WIDTH NO-BREAK SPACE}".encode() + csv_log.HEADER
        for start_s in range(span.start_s, span.end_s, _HOUR_S):
            rows = archive.record.execute(
                f"""SELECT * FROM readings WHERE camera IN ({",".join("?" * len(cameras))})
                    AND unix_s >= ? AND unix_s < ? ORDER BY unix_s, id""",
                (*cameras, start_s, min(start_s + _HOUR_S, span.end_s)),
            )
            yield csv_log.lines(rows)

    write_whole(path, pieces())
