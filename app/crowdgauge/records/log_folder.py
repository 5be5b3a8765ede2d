"""A log folder, held by one process at a time."""

import sqlite3
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import filelock
import platformdirs

from crowdgauge.alarms.events import Event
from crowdgauge.records import csv_log
from crowdgauge.records.record import FILE_NAME, Entry, alarm_events, append, open_record
from crowdgauge_engine.errors import UserError

_MAX_WAITING_ROWS = 200_000


def default_folder() -> Path:
    return platformdirs.user_data_path("crowdgauge", appauthor=False) / "log"


class LogFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._waiting: deque[Entry] = deque(maxlen=_MAX_WAITING_ROWS)
        self._waiting_events: list[Event] = []
        with ExitStack() as held:
            try:
                path.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(path / "record.lock", timeout=0, thread_local=False))
                self._record = open_record(path)
                held.callback(self._record.close)
                self.earlier_events = alarm_events(self._record)
            except filelock.Timeout:
                raise UserError(
                    f"Another Crowdgauge is recording to {path}: choose another log folder."
                ) from None
            except OSError as error:
                raise UserError(f"Cannot record to {path}: {error.strerror}.") from None
            except sqlite3.Error as error:
                raise UserError(f"Cannot record to {path / FILE_NAME}: {error}.") from None
            self._held = held.pop_all()

    def write(self, entries: Iterable[Entry]) -> str | None:
        """Returns what went wrong, if anything did. What could not be written is tried again next time."""
        for entry in entries:
            if isinstance(entry, Event):
                self._waiting_events.append(entry)  # Too few and too precious ever to be dropped.
            else:
                self._waiting.append(entry)
        return self._flush()

    def close(self) -> str | None:
        with self._held:
            while not (problem := self._flush()) and csv_log.is_behind(self._record):
                pass
        return problem

    def _flush(self) -> str | None:
        try:
            append(self._record, [*self._waiting, *self._waiting_events])
            self._waiting_events.clear()
            self._waiting.clear()
            return csv_log.catch_up(self._record, self.path)
        except sqlite3.Error as error:
            return f"{self.path / FILE_NAME} cannot be written ({error})."
