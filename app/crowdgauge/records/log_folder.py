"""A log folder, held by one process at a time."""

import sqlite3
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import filelock
import platformdirs

from crowdgauge.reading import Reading
from crowdgauge.records import csv_log
from crowdgauge.records.record import FILE_NAME, append, open_record
from crowdgauge_engine.errors import UserError

_MAX_WAITING_ROWS = 200_000


def default_folder() -> Path:
    return platformdirs.user_data_path("crowdgauge", appauthor=False) / "log"


class LogFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._waiting: deque[tuple[datetime, Reading, bool]] = deque(maxlen=_MAX_WAITING_ROWS)
        with ExitStack() as held:
            try:
                path.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(path / "record.lock", timeout=0, thread_local=False))
                self._record = open_record(path)
            except filelock.Timeout:
                raise UserError(
                    f"Another Crowdgauge is recording to {path}: choose another log folder."
                ) from None
            except OSError as error:
                raise UserError(f"Cannot record to {path}: {error.strerror}.") from None
            except sqlite3.Error as error:
                raise UserError(f"Cannot record to {path / FILE_NAME}: {error}.") from None
            held.callback(self._record.close)
            self._held = held.pop_all()

    def write(self, time: datetime, readings: Iterable[Reading], in_csv: bool = True) -> str | None:
        """Returns what went wrong, if anything did. What could not be written is tried again next time."""
        self._waiting.extend((time, reading, in_csv) for reading in readings)
        return self._flush()

    def close(self) -> str | None:
        with self._held:
            while not (problem := self._flush()) and csv_log.is_behind(self._record):
                pass
        return problem

    def _flush(self) -> str | None:
        try:
            append(self._record, self._waiting)
            self._waiting.clear()
            return csv_log.catch_up(self._record, self.path)
        except sqlite3.Error as error:
            return f"{self.path / FILE_NAME} cannot be written ({error})."
