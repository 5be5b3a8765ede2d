"""A log folder, held by one process at a time."""

import errno
import sqlite3
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import ExitStack, closing, suppress
from datetime import date
from itertools import islice
from pathlib import Path

import filelock
import platformdirs

from crowdgauge.alarms.events import Event
from crowdgauge.records import csv_log, retention
from crowdgauge.records.record import FILE_NAME, Entry, alarm_events, append, last_inside, open_record
from crowdgauge_engine.errors import UserError

MAX_WAITING_ROWS, _ROWS_AT_ONCE = 200_000, 5000


class FolderInUse(UserError):
    pass


class DiskFull(UserError):
    def __init__(self, message: str, record: Path) -> None:
        super().__init__(message)
        self.earlier_events: list[Event] = []
        # Even to read it in the usual way, SQLite would have to make a file.
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{record.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as opened,
        ):
            opened.row_factory = sqlite3.Row
            self.earlier_events = alarm_events(opened)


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
        self._lost_rows = 0
        self._file_id: int | None = None
        self._open()

    def _open(self) -> None:
        path, file = self.path, self.path / FILE_NAME
        with ExitStack() as held:
            try:
                path.mkdir(parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(path / "record.lock", timeout=0, thread_local=False))
                record = held.enter_context(closing(open_record(path)))
                self.earlier_events, self.earlier_inside = alarm_events(record), last_inside(record)
                self._record, self._file_id = record, file.stat().st_ino
            except filelock.Timeout:
                raise FolderInUse(
                    f"Another Crowdgauge is recording to {path}: choose another log folder, "
                    "or read that one with crowdgauge history."
                ) from None
            except OSError as error:
                message = f"Cannot record to {path}: {error.strerror}."
                full = error.errno in (errno.ENOSPC, errno.EDQUOT)
                raise DiskFull(message, file) if full else UserError(message) from None
            except sqlite3.Error as error:
                message = f"Cannot record to {file}: {error}."
                full = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
                raise DiskFull(message, file) if full else UserError(message) from None
            self._held = held.pop_all()

    def _bring_back_if_deleted(self) -> None:
        """SQLite would go on writing to the deleted file, and all of it would be gone on closing."""
        file = self.path / FILE_NAME
        if not file.exists():
            self.path.mkdir(parents=True, exist_ok=True)
            copy = file.with_suffix(".part")
            with closing(sqlite3.connect(copy)) as target:
                self._record.backup(target)
            self._held.close()
            self._file_id = None
            for ending in ("-wal", "-shm"):
                Path(f"{file}{ending}").unlink(missing_ok=True)
            copy.rename(file)
            self.notices.append(f"{file} was deleted while in use, and has been brought back.")
        if self._file_id is None:
            self._open()
        if file.stat().st_ino != self._file_id:
            raise UserError(f"{file} was replaced while in use: choose another log folder, or restart.")

    def write(self, entries: Iterable[Entry]) -> str | None:
        """Returns what went wrong, if anything did. What could not be written is tried again next time."""
        for entry in entries:
            if isinstance(entry, Event):
                self._waiting_events.append(entry)  # Too few and too precious ever to be dropped.
            else:
                self._lost_rows += len(self._waiting) == MAX_WAITING_ROWS
                self._waiting.append(entry)
        return self._flush()

    def give_up_backlog(self) -> list[Entry]:
        backlog = [*self._waiting, *self._waiting_events]
        self._waiting.clear()
        self._waiting_events.clear()
        return backlog

    def prune(self, cameras: Collection[str], today: date, keep_days: int) -> str | None:
        try:
            wanted = (cameras, today, keep_days)
            if wanted != self._pruned and not retention.prune(self._record, self.path, *wanted):
                self._pruned = wanted
        except (sqlite3.Error, OSError) as error:
            return f"Old readings cannot be deleted ({error})."
        return None

    def close(self) -> str | None:
        try:
            while not (problem := self._flush()) and csv_log.is_behind(self._record):
                pass
        finally:
            self._held.close()
        return problem

    def _flush(self) -> str | None:
        try:
            self.stores = False
            self._bring_back_if_deleted()
            while self._waiting or self._waiting_events:
                some = list(islice(self._waiting, _ROWS_AT_ONCE))
                append(self._record, [*some, *self._waiting_events])
                self._waiting_events.clear()
                for _ in some:
                    self._waiting.popleft()
            if self._lost_rows:
                self.notices.append(
                    f"The oldest {self._lost_rows:,} rows could not wait so long, and are lost."
                )
            self.stores, self._lost_rows = True, 0
            return csv_log.catch_up(self._record, self.path, self.notices.append)
        except UserError as error:
            return str(error)
        except (sqlite3.Error, OSError) as error:
            return f"{self.path / FILE_NAME} cannot be written ({error})."
