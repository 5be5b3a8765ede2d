"""Which log folder takes what, and which alarms each of them holds as raised."""

import queue
import tempfile
import threading
from collections import deque
from contextlib import ExitStack
from pathlib import Path

from crowdgauge.alarms.events import Event, Subject, ending, still_open
from crowdgauge.readings import Origin
from crowdgauge.records import diagnostics
from crowdgauge.records.log_folder import MAX_WAITING_ROWS, DiskFull, FolderInUse, LogFolder, default_folder
from crowdgauge.records.outbox import Outbox
from crowdgauge.records.record import Row, Setting
from crowdgauge.station.station import Station
from crowdgauge_engine.errors import UserError


class LogFolders:
    """A chosen folder takes every camera. Without one, live cameras alone go to the user's data folder.

    The others then go to a temporary record, so that a drill has a history and a report while it lasts.
    Any thread may ask where things go, but only one at a time may write.
    """

    def __init__(self, station: Station, outbox: Outbox, chosen: Path | None) -> None:
        self._station, self._outbox, self.chosen, self._default = station, outbox, chosen, default_folder()
        self.folder: LogFolder | None = None
        self._passing: LogFolder | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._diagnostics, self._making_scratch = ExitStack(), threading.Lock()
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._unwritten: list[Event] = []
        self._unplaced: deque[tuple[Origin, Row | Setting]] = deque(maxlen=MAX_WAITING_ROWS)
        self._recalled: set[Subject] | None = None
        """The alarms that were taken from a record which could only be read."""
        station.listen(self._events.put)

    def folder_for(self, origin: Origin) -> Path | None:
        """Where cameras of this origin are kept, if anywhere."""
        return self.chosen or (self._default if origin is Origin.LIVE else None)

    def history_for(self, origin: Origin) -> Path:
        if folder := self.folder_for(origin):
            return folder
        with self._making_scratch:
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="crowdgauge-")
            return Path(self._scratch.name)

    def log_for(self, origin: Origin) -> LogFolder:
        path = self.folder_for(origin)
        if path is None:
            self._passing = self._passing or LogFolder(self.history_for(origin))
            return self._passing
        try:
            return self.folder or self._take_up(LogFolder(path))
        except DiskFull as full:
            if self._recalled is None:
                live = [each for each in full.earlier_events if each.origin is Origin.LIVE]
                self._recalled = {each.subject for each in still_open(live)}
                self._station.restore_alarms(live)
            raise

    def write(self, samples: deque[tuple[Origin, Row | Setting]], open_live: bool = False) -> str | None:
        """Takes those, and the alarms' events. Both wait for a folder that cannot be opened."""
        self._take_events()
        if self.folder:  # First, so that no alarm is in the record that a restart would leave undelivered.
            self._outbox.save(self.folder.path)
        while samples:
            self._unplaced.append(samples.popleft())
        origins = {origin for origin, _ in self._unplaced} | {each.origin for each in self._unwritten}
        origins |= {Origin.LIVE} if open_live else set()
        problem = None if origins or self.folder is None else self.folder.write([])
        for origin in sorted(origins, key=lambda each: each is Origin.LIVE):
            try:
                log = self.log_for(origin)
            except UserError as error:
                problem = str(error)
                if isinstance(error, FolderInUse):  # Those seconds are the other's to record.
                    self._take_unplaced(origin)
                continue
            events = [each for each in self._unwritten if each.origin is origin]
            self._unwritten = [each for each in self._unwritten if each.origin is not origin]
            problem = log.write([*self._take_unplaced(origin), *events]) or problem
        return problem

    def move_to(self, path: Path) -> str | None:
        if path.resolve() == self._default.resolve():
            raise UserError(f"{path} is kept for live cameras: choose another folder.")
        if self.chosen and self.chosen.resolve() == path.resolve():
            return None
        opened = LogFolder(path)
        self.write(deque())
        previous, took_all, self.chosen, self._recalled = self.folder, self.chosen, path, None
        # Each record must tell by itself which alarms are raised.
        alarms = self._station.snapshot().alarms
        self._take_events()
        standing = [each for each in alarms.standing if each not in self._unwritten]
        if previous is None:
            return self._take_up(opened).write(standing)
        self._outbox.save(previous.path, empty=True)
        backlog = [
            each for each in previous.give_up_backlog() if not (isinstance(each, Event) and each in standing)
        ]
        self._take_up(opened).write([*backlog, *standing])
        previous.write(
            ending(each, self._station.clock.unix_s(), "recorded elsewhere from here on")
            for each in still_open(standing)
            if took_all or each.origin is Origin.LIVE
        )
        return previous.close()

    def close(self) -> str | None:
        problem = self.folder.close() if self.folder else None
        if self._passing:
            self._passing.close()
        self.folder = self._passing = None
        self._diagnostics.close()
        if self._scratch:
            self._scratch.cleanup()
        return problem

    def _take_up(self, opened: LogFolder) -> LogFolder:
        """What an earlier run left raised stays so, unless it was a replay's or has been raised anew."""
        self.folder = opened
        self._diagnostics.close()
        self._diagnostics.enter_context(diagnostics.kept_in(opened.path))
        self._outbox.load(opened.path)
        self._station.restore_occupancies(opened.earlier_inside)
        standing = self._station.snapshot().alarms.standing
        present = {each.subject.as_recorded() for each in (*standing, *self._unwritten)}
        opened.write(
            ending(each, self._station.clock.unix_s(), "left open by an earlier run")
            for each in still_open(opened.earlier_events)
            if each.origin is not Origin.LIVE or each.subject in present - (self._recalled or set())
        )
        self._station.restore_alarms(
            each
            for each in opened.earlier_events
            if each.origin is Origin.LIVE and each.subject not in present
        )
        return opened

    def _take_events(self) -> None:
        while not self._events.empty():
            self._unwritten.append(self._events.get())

    def _take_unplaced(self, origin: Origin) -> list[Row | Setting]:
        taken = [entry for each, entry in self._unplaced if each is origin]
        self._unplaced = deque((pair for pair in self._unplaced if pair[0] is not origin), MAX_WAITING_ROWS)
        return taken
