"""The CSV log. It copies from the record, so a file that was locked catches up once it is released."""

import csv
import io
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from crowdgauge.readings import FIGURES
from crowdgauge.records.names import as_folder_name, as_text_cell


@dataclass(frozen=True)
class Log:
    rows: str
    """Which of the record's it holds, in SQL."""
    columns: str
    """Each is the record's of that name, or title=name."""

    @cached_property
    def names(self) -> list[str]:
        return [each.rpartition("=")[2] for each in self.columns.split()]

    @property
    def header(self) -> bytes:
        return ",".join(each.partition("=")[0] for each in self.columns.split()).encode() + b"\n"

    def lines(self, rows: Iterable[sqlite3.Row]) -> bytes:
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows([_cell(name, row[name]) for name in self.names] for row in rows)
        return text.getvalue().encode()


LOGS = {
    "counts": Log("log = 'counts'", "time camera zone status count density peak_density level age_s model"),
    "lines": Log(
        "log = 'lines'",
        "time camera line=zone status=motion in=crossed_in out=crossed_out rate_in rate_out flow level",
    ),
    "motion": Log(
        "log = 'counts' AND motion IS NOT NULL",
        "time camera zone status=motion speed_m_s=speed direction against movement wait_minutes minutes_left",
    ),
    "occupancy": Log(
        "log = 'occupancy'", "time name=camera status inside=count low=count_low high=count_high gap level"
    ),
}
_DECIMALS = {key: figure.decimals for key, figure in FIGURES.items()} | {"age_s": 1}
_ROWS_AT_ONCE = 10_000
"""So that catching up on a day does not hold up the next second's readings."""


def csv_path(folder: Path, camera: str, day: str, log: str = "counts") -> Path:
    return folder / log / as_folder_name(camera) / f"{day}.csv"


def catch_up(record: sqlite3.Connection, folder: Path, tell: Callable[[str], None]) -> str | None:
    """Write what each file lacks. Returns why one could not be written, if so; the others still are."""
    problem = None
    for file in record.execute("SELECT * FROM csv_files WHERE written_id < last_id").fetchall():
        path = csv_path(folder, *_key(file))
        try:
            if not _extend(record, file, path):
                _start_again(record, file, path, folder, tell)
        except OSError as error:
            problem = f"{path} cannot be written ({error.strerror}). It will catch up when it can."
    return problem


def is_behind(record: sqlite3.Connection) -> bool:
    return record.execute("SELECT 1 FROM csv_files WHERE written_id < last_id").fetchone() is not None


def _extend(record: sqlite3.Connection, file: sqlite3.Row, path: Path) -> bool:
    """False if the file is not as it was left."""
    log = LOGS[file["log"]]
    rows = record.execute(
        f"""SELECT * FROM readings NOT INDEXED
           WHERE id BETWEEN ? AND ? AND camera = ? AND substr(time, 1, 10) = ? AND in_csv
           AND {log.rows} ORDER BY id LIMIT ?""",
        (max(file["written_id"] + 1, file["first_id"]), file["last_id"], *_key(file)[:2], _ROWS_AT_ONCE),
    ).fetchall()
    mark = file["written_bytes"]
    due = (b"" if mark else log.header) + log.lines(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(mark)
        # What lies beyond the mark is our own if a crash came between the writing and the marking.
        if size < mark or not due.startswith(stream.read(len(due) + 1)):
            return False
        rest = due[size - mark :]
        try:
            while rest:
                rest = rest[stream.write(rest) :]
            os.fsync(stream.fileno())
        except OSError:
            with suppress(OSError):
                stream.truncate(mark)  # A full disk takes half a row.
            raise
    _mark(record, file, rows[-1]["id"] if rows else file["last_id"], mark + len(due))
    return True


def _start_again(
    record: sqlite3.Connection, file: sqlite3.Row, path: Path, folder: Path, tell: Callable[[str], None]
) -> None:
    """A spreadsheet saves in its own format, and without the rows that came while it had the file open."""
    if path.stat().st_size:
        names = (f"{path.stem} ({number}).csv" for number in count(1))
        places = (folder / "edited" / path.parent.name / name for name in names)
        aside = next(each for each in places if not each.exists())
        aside.parent.mkdir(parents=True, exist_ok=True)
        path.rename(aside)
        tell(f"{path} was changed by another program, and is written anew. That version is now {aside}.")
    else:
        tell(f"{path} was deleted or emptied, and is written anew.")
    _mark(record, file, 0, 0)
    anew = record.execute(
        "SELECT * FROM csv_files WHERE (camera, day, log) = (?, ?, ?)", _key(file)
    ).fetchone()
    _extend(record, anew, path)


def _key(file: sqlite3.Row) -> tuple[str, str, str]:
    return file["camera"], file["day"], file["log"]


def _mark(record: sqlite3.Connection, file: sqlite3.Row, written_id: int, written_bytes: int) -> None:
    with record:
        record.execute(
            "UPDATE csv_files SET written_id = ?, written_bytes = ? WHERE (camera, day, log) = (?, ?, ?)",
            (written_id, written_bytes, *_key(file)),
        )


def _cell(column: str, value: str | float | None) -> str:
    if value is None:
        return ""
    return as_text_cell(value) if isinstance(value, str) else f"{value:.{_DECIMALS[column]}f}"
