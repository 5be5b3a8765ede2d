"""A log folder, held by one process at a time."""

import errno
import sqlite3
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from datetime import date
from itertools import islice
from pathlib import Path

import filelock
import platformdirs

from crowdgauge.alarms.events import Event
from crowdgauge.records import csv_log, retention
from crowdgauge.records.record import FILE_NAME, Entry, alarm_events, append, open_record
from crowdgauge.records.sampling import MAX_WAITING_ROWS
from crowdgauge_engine.errors import UserError

_ROWS_AT_ONCE = 5000


class FolderInUse(UserError):
    pass


class DiskFull(UserError):
    pass


def default_folder() -> Path:
    return platformdirs.user_data_path("crowdgauge", appauthor=False) / "log"


class LogFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._waiting: deque[Entry] = deque(maxlen=MAX_WAITING_ROWS)
        self._waiting_events: list[Event] = []
        self.notices: list[str] = []
        self.stores = True
        """Whether the record took the last entries. The CSV log may still be behind."""
        self._pruned: object = None
        with ExitStack() as held:
            try:
                path.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(path / "record.lock", timeout=0, thread_local=False))
                self._record = open_record(path)
                held.callback(self._record.close)
                self.earlier_events = alarm_events(self._record)
            except filelock.Timeout:
                raise FolderInUse(
                    f"Another Crowdgauge is recording to {path}: choose another log folder, "
                    "or read that one with crowdgauge history."
                ) from None
            except OSError as error:
                refusal = DiskFull if error.errno in (errno.ENOSPC, errno.EDQUOT) else UserError
                raise refusal(f"Cannot record to {path}: {error.strerror}.") from None
            except sqlite3.Error as error:
                full = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
                refusal = DiskFull if full else UserError
                raise refusal(f"Cannot record to {path / FILE_NAME}: {error}.") from None
            self._held = held.pop_all()

    def write(self, entries: Iterable[Entry]) -> str | None:
        """Returns what went wrong, if anything did. What could not be written is tried again next time."""
        for entry in entries:
            if isinstance(entry, Event):
                self._waiting_events.append(entry)  # Too few and too precious ever to be dropped.
            else:
                self._waiting.append(entry)
        return self._flush()

    def prune(self, cameras: Collection[str], today: date, keep_days: int) -> str | None:
        try:
            wanted = (cameras, today, keep_days)
            if wanted != self._pruned and not retention.prune(self._record, self.path, *wanted):
                self._pruned = wanted
        except (sqlite3.Error, OSError) as error:
            return f"Old readings cannot be deleted ({error})."
        return None

    def close(self) -> str | None:
        with self._held:
            while not (problem := self._flush()) and csv_log.is_behind(self._record):
                pass
        return problem

    def _flush(self) -> str | None:
        try:
            self.stores = False
            while self._waiting or self._waiting_events:
                some = list(islice(self._waiting, _ROWS_AT_ONCE))
                append(self._record, [*some, *self._waiting_events])
                self._waiting_events.clear()
                for _ in some:
                    self._waiting.popleft()
            self.stores = True
            return csv_log.catch_up(self._record, self.path, self.notices.append)
        except sqlite3.Error as error:
            return f"{self.path / FILE_NAME} cannot be written ({error})."
