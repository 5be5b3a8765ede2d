"""Deletes old readings, where the user has asked for that."""

import sqlite3
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from pathlib import Path

from crowdgauge.records.csv_log import LOGS, csv_path

_ROWS_AT_ONCE = 5000


def prune(record: sqlite3.Connection, folder: Path, cameras: Collection[str], today: date, days: int) -> bool:
    """A little at a time. Returns whether there may be more.

    Days are counted among those on which a camera was logged, so a clock that leaps ahead costs one day.
    """
    for camera in cameras:
        logged = [
            day
            for (day,) in record.execute(
                "SELECT DISTINCT day FROM csv_files WHERE camera = ? AND day < ? ORDER BY day DESC",
                (camera, today.isoformat()),
            )
        ]
        if len(logged) <= days:
            continue
        first_kept = min(date.fromisoformat(logged[days - 1]), today - timedelta(days))
        before_s = datetime.combine(first_kept, time()).astimezone().timestamp()
        with record:
            zones = record.execute(
                """DELETE FROM readings WHERE id IN
                   (SELECT id FROM readings WHERE camera = ? AND unix_s < ? LIMIT ?) RETURNING zone""",
                (camera, before_s, _ROWS_AT_ONCE),
            ).fetchall()
            for zone in {zone for (zone,) in zones}:
                record.execute(
                    "DELETE FROM minutes WHERE camera = ? AND zone = ? AND unix_s < ?",
                    (camera, zone, before_s),
                )
            if len(zones) < _ROWS_AT_ONCE:
                for day in logged[days:]:
                    for log in LOGS:
                        csv_path(folder, camera, day, log).unlink(missing_ok=True)
                    record.execute("DELETE FROM csv_files WHERE camera = ? AND day = ?", (camera, day))
        return True
    return False
