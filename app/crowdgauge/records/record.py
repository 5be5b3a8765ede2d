"""The record: every reading of every second, in SQLite."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from crowdgauge.reading import Reading
from crowdgauge_engine.errors import UserError

FILE_NAME = "record.sqlite"
SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unix_s INTEGER NOT NULL,
    time TEXT NOT NULL,
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    status TEXT NOT NULL,
    count REAL,
    density REAL,
    peak_density REAL,
    level TEXT,
    age_s REAL,
    model TEXT NOT NULL,
    origin TEXT NOT NULL,
    in_csv INTEGER NOT NULL,
    CHECK ((status = 'ok') = (count IS NOT NULL))
);
CREATE INDEX readings_by_time ON readings (camera, unix_s);
CREATE TABLE csv_files (
    camera TEXT NOT NULL,
    day TEXT NOT NULL,
    first_id INTEGER NOT NULL,
    last_id INTEGER NOT NULL,
    written_id INTEGER NOT NULL DEFAULT 0,
    written_bytes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (camera, day)
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


def open_record(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    record = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
    try:
        record.row_factory = sqlite3.Row
        (version,) = record.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            raise UserError(f"{path} was written by a newer Crowdgauge: upgrade, or choose another folder.")
        record.execute("PRAGMA journal_mode = WAL")
        if version == 0:
            record.executescript(_SCHEMA)
    except Exception:
        record.close()
        raise
    return record


def append(record: sqlite3.Connection, rows: Iterable[tuple[datetime, Reading, bool]]) -> None:
    """Each row is a local time, a reading, and whether the CSV log was on. All are stored, or none."""
    with record:
        for time, reading, in_csv in rows:
            moment = {"unix_s": int(time.timestamp()), "time": time.isoformat(timespec="seconds")}
            row_id = record.execute(
                """INSERT INTO readings
                   (unix_s, time, camera, zone, status, count, density, level, age_s, model, origin, in_csv)
                   VALUES (:unix_s, :time, :camera, :zone, :status, :count, :density, :level, :age_s, :model,
                           :origin, :in_csv)""",
                vars(reading) | moment | {"in_csv": in_csv},
            ).lastrowid
            if in_csv:
                record.execute(
                    """INSERT INTO csv_files (camera, day, first_id, last_id) VALUES (?, ?, ?, ?)
                       ON CONFLICT DO UPDATE SET last_id = excluded.last_id""",
                    (reading.camera, time.date().isoformat(), row_id, row_id),
                )
