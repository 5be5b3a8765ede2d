"""The record: every reading of every second, and all that happened to alarms and limits, in SQLite."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

from crowdgauge.alarms.events import Change, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import local_time
from crowdgauge.readings import (
    SPEED,
    TOTAL_IN,
    Level,
    Origin,
    Place,
    Reading,
    Sort,
    Status,
    Unknown,
    movement_word,
)
from crowdgauge.records.schema import SCHEMA_VERSION, migrate
from crowdgauge_engine.errors import UserError

FILE_NAME = "record.sqlite"
_LOGS = {Sort.LINE: "lines", Sort.OCCUPANCY: "occupancy"}


@dataclass(frozen=True, slots=True)
class Row:
    time: datetime
    reading: Reading
    in_csv: bool


@dataclass(frozen=True)
class Setting:
    """Something that bears on the readings or the alarms. It is stored when its text changes."""

    time: datetime
    topic: str
    text: str


Entry: TypeAlias = Row | Event | Setting


def schema_version(record: sqlite3.Connection, path: Path) -> int:
    version: int = record.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        raise UserError(f"{path} was written by a newer Crowdgauge: upgrade, or choose another folder.")
    return version


def open_record(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    record = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
    try:
        record.row_factory = sqlite3.Row
        found = schema_version(record, path)
        record.execute("PRAGMA journal_mode = WAL")
        migrate(record, found)
    except Exception:
        record.close()
        raise
    return record


def append(record: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    """All are stored, or none."""
    with record:
        for entry in entries:
            if isinstance(entry, Row):
                _append_row(record, entry)
            elif isinstance(entry, Event):
                record.execute(
                    """INSERT INTO alarm_events VALUES (NULL, :unix_s, :time, :kind, :camera, :zone,
                       :change, :origin, :level, :note, :who, :until_s)""",
                    entry.stored() | {"time": local_time(entry.unix_s).isoformat(timespec="seconds")},
                )
            else:
                record.execute(
                    """INSERT INTO settings SELECT NULL, :unix_s, :topic, :text WHERE :text IS NOT
                       (SELECT text FROM settings WHERE topic = :topic ORDER BY id DESC LIMIT 1)""",
                    vars(entry) | {"unix_s": int(entry.time.timestamp())},
                )


def alarm_events(record: sqlite3.Connection) -> list[Event]:
    return [
        Event(
            row["unix_s"],
            Subject(Kind(row["kind"]), Place(row["camera"], row["zone"])),
            Change(row["change"]),
            Origin(row["origin"]),
            Level(row["level"]) if row["level"] else None,
            row["note"],
            row["who"],
            row["until_s"],
        )
        for row in record.execute("SELECT * FROM alarm_events ORDER BY id")
    ]


def last_inside(record: sqlite3.Connection) -> dict[str, tuple[float, float]]:
    """For each live occupancy: when it was last known, and its people then."""
    found: dict[str, tuple[float, float]] = {}
    for (name,) in record.execute("SELECT DISTINCT camera FROM csv_files WHERE log = 'occupancy'").fetchall():
        last = record.execute(
            """SELECT unix_s, count FROM readings WHERE camera = ? AND log = 'occupancy' AND origin = 'live'
               AND count IS NOT NULL ORDER BY unix_s DESC LIMIT 1""",
            (name,),
        ).fetchone()
        found |= {name: (last[0], last[1])} if last else {}
    return found


def _append_row(record: sqlite3.Connection, row: Row) -> None:
    values = row.reading.stored() | {"in_csv": row.in_csv}
    values |= {"unix_s": int(row.time.timestamp()), "time": row.time.isoformat(timespec="seconds")}
    limits, log, reading = values.pop("limits"), _LOGS.get(row.reading.place.sort, "counts"), row.reading
    values.pop("sort", None)
    values |= {"log": log}
    if (
        motion := reading.figures.get(TOTAL_IN if log == "lines" else SPEED, None)
    ) is not None or log == "lines":
        why = reading.unknown or motion
        values |= {
            "motion": why.status
            if isinstance(why, Unknown)
            else Status.OK
            if why is not None
            else Status.FEW_FRAMES
        }
        values |= {"movement": movement_word(reading) or None}
    insertion = f"INSERT INTO readings ({', '.join(values)}) VALUES (:{', :'.join(values)})"
    row_id = record.execute(insertion, values).lastrowid
    record.execute(
        """INSERT INTO limits SELECT NULL, :unix_s, :camera, :zone, :limits WHERE :limits IS NOT
           (SELECT limits FROM limits WHERE camera = :camera AND zone = :zone ORDER BY id DESC LIMIT 1)""",
        values | {"limits": limits and json.dumps(limits)},
    )
    for each in [log, *["motion"] * (log == "counts" and "motion" in values)] if row.in_csv else ():
        record.execute(
            """INSERT INTO csv_files (camera, day, first_id, last_id, log) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET last_id = excluded.last_id""",
            (values["camera"], row.time.date().isoformat(), row_id, row_id, each),
        )
