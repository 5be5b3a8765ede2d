"""Writes the station's readings and alarms down, and tells when that is in danger."""

import logging
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from crowdgauge.clock import local_time
from crowdgauge.health import DISK, RECORD, Alarming
from crowdgauge.readings import Origin
from crowdgauge.records import space
from crowdgauge.records.folders import LogFolders
from crowdgauge.records.log_folder import MAX_WAITING_ROWS, DiskFull
from crowdgauge.records.outbox import Outbox
from crowdgauge.records.record import Row, Setting
from crowdgauge.records.sampling import Sampler
from crowdgauge.station.station import Station
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_NOTICE_S = 120
SLOW_WRITE_S = 30


class Recorder:
    """One loop takes each second's readings, whatever the disk is doing, and another writes them."""

    def __init__(self, station: Station, folder: Path | None = None, write_every_s: int = 1) -> None:
        self._write_every_s = write_every_s
        self._station, self._clock, self.outbox = station, station.clock, Outbox()
        self._folders = LogFolders(station, self.outbox, folder)
        self.folder_for, self.history_for = self._folders.folder_for, self._folders.history_for
        self._in_use, self._sampler = threading.Lock(), Sampler(station, self._folders)
        self._taken: deque[tuple[Origin, Row | Setting]] = deque(maxlen=MAX_WAITING_ROWS)
        self._notice, self._written_s, self._second = (
            ("", 0.0),
            self._clock.steady_s(),
            int(self._clock.unix_s()),
        )
        self.csv_on = True
        """The record itself never pauses."""
        if folder:
            self.claim_folder()
        self._writing = station.health.repeat("Writing", self._write)
        self._sampling = station.health.repeat("Recording", self._sample, vital=True)

    @property
    def notice(self) -> str:
        """Of something that has just been mended."""
        text, until_s = self._notice
        return text if self._clock.steady_s() < until_s else ""

    def claim_folder(self) -> None:
        """Now, so that a mistake is heard of before anybody walks away. A full disk must not stop alarms."""
        with self._in_use, suppress(DiskFull):
            self._folders.log_for(Origin.LIVE)

    def move_to(self, folder: Path) -> None:
        if not self._in_use.acquire(timeout=1):
            raise UserError("The present log folder's disk is busy or does not answer: try again.")
        try:
            self._station.health.report(RECORD, self._folders.move_to(folder))
        finally:
            self._in_use.release()

    def close(self) -> None:
        self._station.stop_judging()
        self._sampling.close()
        self._take_deliveries()
        self._writing.close()
        if problem := self._folders.close():
            self._station.health.report(RECORD, problem)
            _log.warning("%s", problem)

    def _sample(self) -> float:
        if (second := int(self._clock.unix_s())) != self._second:
            self._taken.extend(self._sampler.entries(local_time(second), self.csv_on))
            self._take_deliveries()
            self._second = second
            if self._clock.steady_s() - self._written_s > SLOW_WRITE_S and self._in_use.locked():
                self._report(hung := "The log folder's disk does not answer.", hung)
            if not second % self._write_every_s:
                self._writing.wake()
        return 1 - self._clock.unix_s() % 1

    def _take_deliveries(self) -> None:
        venue = self._station.venue
        origin = Origin.LIVE if venue.is_live or not venue.cameras else venue.cameras[0].source.origin
        while self.outbox.delivered:
            self._taken.append(
                (origin, Setting(local_time(self._clock.unix_s()), *self.outbox.delivered.popleft()))
            )

    def _write(self) -> float:
        with self._in_use:
            snapshot = self._station.snapshot()
            # Watched nodes' alarms of the last run must be restored before the nodes are heard.
            problem = self._folders.write(self._taken, open_live=bool(snapshot.venue.nodes))
            folder, self._written_s = self._folders.folder, self._clock.steady_s()
            while folder and folder.notices:
                self._notice = folder.notices.pop(0), self._written_s + _NOTICE_S
                _log.warning("%s", self.notice)
            # A CSV file that is locked loses nothing, and so is no alarm.
            fault = "The record cannot be written." if problem and not (folder and folder.stores) else None
            if (
                folder
                and not fault
                and space.is_low(*(room := space.room(folder.path, len(snapshot.everything))))
            ):
                fault = f"Only {room[0] / 1e9:.1f} GB are free for the record."
            if folder and (keep_days := snapshot.venue.record.keep_days):
                cameras = {each.place.full_name for each in snapshot.everything}
                problem = folder.prune(cameras, local_time(snapshot.unix_s).date(), keep_days) or problem
        self._report(problem, fault)
        return 2 * self._write_every_s

    def _report(self, problem: str | None, fault: str | None) -> None:
        self._station.health.report(RECORD, problem)
        self._station.health.report(DISK, fault, Alarming.WHILE_LIVE)
