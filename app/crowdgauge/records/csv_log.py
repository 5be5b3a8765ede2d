"""The CSV log. It copies from the record, so a file that was locked catches up once it is released."""

import csv
import io
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from crowdgauge.records.names import as_folder_name, as_text_cell

COLUMNS = ("time", "camera", "zone", "status", "count", "density", "peak_density", "level", "age_s", "model")
HEADER = ",".join(COLUMNS).encode() + b"\n"
_DECIMALS = {"count": 1, "density": 2, "peak_density": 2, "age_s": 1}
_ROWS_AT_ONCE = 10_000
"""So that catching up on a day does not hold up the next second's readings."""


def csv_path(folder: Path, camera: str, day: str) -> Path:
    return folder / "counts" / as_folder_name(camera) / f"{day}.csv"


def catch_up(record: sqlite3.Connection, folder: Path) -> str | None:
    """Write what each file lacks. Returns why one could not be written, if so; the others still are."""
    problem = None
    for file in record.execute("SELECT * FROM csv_files WHERE written_id < last_id").fetchall():
        path = csv_path(folder, file["camera"], file["day"])
        try:
            _extend(record, file, path)
        except OSError as error:
            problem = f"{path} cannot be written ({error.strerror}). It will catch up when it can."
    return problem


def is_behind(record: sqlite3.Connection) -> bool:
    return record.execute("SELECT 1 FROM csv_files WHERE written_id < last_id").fetchone() is not None


def _extend(record: sqlite3.Connection, file: sqlite3.Row, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as stream:
        size = stream.seek(0, os.SEEK_END)
        # A file that was deleted or emptied starts again from its day's first row.
        written_id, written_bytes = (file["written_id"], file["written_bytes"]) if size else (0, 0)
        rows = record.execute(
            """SELECT * FROM readings NOT INDEXED
               WHERE id BETWEEN ? AND ? AND camera = ? AND substr(time, 1, 10) = ? AND in_csv
               ORDER BY id LIMIT ?""",
            (
                max(written_id + 1, file["first_id"]),
                file["last_id"],
                file["camera"],
                file["day"],
                _ROWS_AT_ONCE,
            ),
        ).fetchall()
        header = b"" if written_bytes else HEADER
        body = lines(rows)
        stream.seek(written_bytes)
        beyond = stream.read(len(header + body) + 1)
        if size >= written_bytes and (header + body).startswith(beyond):
            # Anything beyond the mark is our own, from a write that a crash or a full disk cut short.
            stream.write((header + body)[len(beyond) :])
        else:
            # Somebody else has written or resaved the file: keep what it holds, and start on a new line.
            stream.seek(-1, os.SEEK_END)
            stream.write(body if stream.read(1) == b"\n" else b"\n" + body)
        stream.flush()
        os.fsync(stream.fileno())
        size = stream.tell()
    with record:
        record.execute(
            "UPDATE csv_files SET written_id = ?, written_bytes = ? WHERE camera = ? AND day = ?",
            (rows[-1]["id"] if rows else file["last_id"], size, file["camera"], file["day"]),
        )


def lines(rows: Iterable[sqlite3.Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([_cell(column, row[column]) for column in COLUMNS] for row in rows)
    return text.getvalue().encode()


def _cell(column: str, value: str | float | None) -> str:
    if value is None:
        return ""
    return as_text_cell(value) if isinstance(value, str) else f"{value:.{_DECIMALS[column]}f}"
