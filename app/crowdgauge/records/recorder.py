"""Writes the monitor's readings and alarms down, and tells when that is in danger."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from crowdgauge.alarms.events import Kind, Subject
from crowdgauge.clock import local_time, steady_s
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.reading import WHOLE_FRAME, Origin, Status, Unknown
from crowdgauge.records import space
from crowdgauge.records.filing import Filing
from crowdgauge.records.log_folder import DiskFull
from crowdgauge.records.outbox import Outbox
from crowdgauge.records.sampling import Sampler
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
DISK = Subject(Kind.FAULT, "Disk", WHOLE_FRAME)
_NOTICE_S = 120
SLOW_WRITE_S = 30
_HUNG = "The log folder's disk does not answer."


class Recorder:
    def __init__(self, monitor: Monitor, folder: Path | None = None) -> None:
        self._monitor, self.outbox = monitor, Outbox()
        self._filing = Filing(monitor.desk, self.outbox, folder)
        self.folder_for, self.history_for = self._filing.folder_for, self._filing.history_for
        self._in_use, self._sampled = threading.Lock(), threading.Event()
        self._problem: str | None = None
        self._notice, self._written_s, self._closing = ("", 0.0), steady_s(), False
        self.csv_on = True
        """The record itself never pauses."""
        if folder:
            self.claim_folder()
        self._sampler = Sampler(
            monitor,
            lambda origin: self.csv_on and self.folder_for(origin) is not None,
            lambda: self._filing.chosen is not None,
            self._on_sample,
        )
        self._thread = threading.Thread(target=self._write_for_ever, name="recorder", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str | None:
        return _HUNG if self._hangs else self._sampler.problem or self._problem

    @property
    def _hangs(self) -> bool:
        return not self._closing and steady_s() - self._written_s > SLOW_WRITE_S

    @property
    def notice(self) -> str:
        """Of something that has just been mended."""
        text, until_s = self._notice
        return text if steady_s() < until_s else ""

    def claim_folder(self) -> None:
        """Open the folder now, so that a mistake is heard of before anybody walks away.

        A full disk is no reason to go without alarms.
        """
        with self._in_use, suppress(DiskFull):
            self._filing.log_for(Origin.LIVE)

    def move_to(self, folder: Path) -> None:
        if not self._in_use.acquire(timeout=1):
            raise UserError("The present log folder's disk is busy or does not answer: try again.")
        try:
            self._report(self._filing.move_to(folder))
        finally:
            self._in_use.release()

    def close(self) -> None:
        self._sampler.close()
        self._closing = True
        self._sampled.set()
        self._thread.join()
        self._monitor.stop_judging()
        problem = self._write()
        self._report(self._filing.close() or problem)

    def _on_sample(self) -> None:
        if self._hangs:
            self._monitor.faults[DISK] = Unknown(Status.ERROR, _HUNG)
        self._sampled.set()

    def _write_for_ever(self) -> None:
        while not self._closing and self._sampled.wait():
            self._sampled.clear()
            with self._in_use:
                try:
                    problem = self._write()
                    self._judge_disk(problem)
                    self._report(self._prune() or problem)
                except Exception as error:  # Nobody would notice that recording had stopped, unless told.
                    if not self._problem:
                        _log.exception("Recording failed")
                    self._report(failed := f"Recording has failed ({type(error).__name__}).")
                    self._monitor.faults[DISK] = Unknown(Status.ERROR, failed)
            self._written_s = steady_s()

    def _write(self) -> str | None:
        # Watched nodes' alarms of the last run must be restored before the nodes are heard.
        problem = self._filing.write(self._sampler.taken, open_live=bool(self._monitor.venue.nodes))
        while (folder := self._filing.folder) and folder.notices:
            self._notice = folder.notices.pop(0), steady_s() + _NOTICE_S
            _log.warning("%s", self.notice)
        return problem

    def _judge_disk(self, problem: str | None) -> None:
        """A CSV file that is locked loses nothing, and so is no alarm."""
        situation, folder, fault = self._monitor.situation(), self._filing.folder, None
        if problem and not (folder and folder.stores):
            fault = "The record cannot be written."
        elif folder:
            free, days = space.room(folder.path, len(situation.everything))
            fault = f"Only {free / 1e9:.1f} GB are free for the record." if space.is_low(free, days) else None
        self._monitor.faults[DISK] = Unknown(Status.ERROR, fault) if fault else None

    def _prune(self) -> str | None:
        keep_days = self._monitor.venue.record.keep_days
        if not (self._filing.folder and keep_days):
            return None
        cameras = {each.camera for each in self._monitor.situation().everything}
        return self._filing.folder.prune(cameras, local_time(time.time()).date(), keep_days)

    def _report(self, problem: str | None) -> None:
        if problem != self._problem:
            _log.warning("%s", problem or "Recording again.")
        self._problem = problem
