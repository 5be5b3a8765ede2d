"""Writes the monitor's readings and alarms down, each in the folder where it belongs."""

import logging
import queue
import tempfile
import threading
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path

from crowdgauge.alarms.events import Event, Kind, Subject, ending, still_open
from crowdgauge.clock import local_time, steady_s
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.reading import WHOLE_FRAME, Origin, Status, Unknown
from crowdgauge.records import diagnostics, space
from crowdgauge.records.log_folder import DiskFull, FolderInUse, LogFolder, default_folder
from crowdgauge.records.outbox import Outbox
from crowdgauge.records.record import Row, Setting
from crowdgauge.records.sampling import MAX_WAITING_ROWS, Sampler
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
DISK = Subject(Kind.FAULT, "Disk", WHOLE_FRAME)
_NOTICE_S = 120
SLOW_WRITE_S = 30
_HUNG = "The log folder's disk does not answer."


class Recorder:
    """A chosen folder takes every camera. Without one, live cameras alone go to the user's data folder.

    The others then go to a temporary record, so that a drill has a history and a report while it lasts.
    """

    def __init__(self, monitor: Monitor, folder: Path | None = None) -> None:
        self._monitor, self._chosen, self._default = monitor, folder, default_folder()
        self._folder: LogFolder | None = None
        self._passing: LogFolder | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._diagnostics, self._in_use, self._making_scratch = (
            ExitStack(),
            threading.Lock(),
            threading.Lock(),
        )
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._unwritten: list[Event] = []
        self._unplaced: deque[tuple[Origin, Row | Setting]] = deque(maxlen=MAX_WAITING_ROWS)
        self._problem: str | None = None
        self._notice, self._written_s, self._closing = ("", 0.0), steady_s(), False
        self._sampled, self._recalled = threading.Event(), set[Subject]()
        self.outbox = Outbox()
        self.csv_on = True
        """The record itself never pauses."""
        if folder:
            self.claim_folder()
        monitor.desk.listeners.append(self._events.put)
        self._sampler = Sampler(
            monitor,
            lambda origin: self.csv_on and self.folder_for(origin) is not None,
            lambda: self._chosen is not None,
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

    def folder_for(self, origin: Origin) -> Path | None:
        """Where cameras of this origin are kept, if anywhere."""
        return self._chosen or (self._default if origin is Origin.LIVE else None)

    def history_for(self, origin: Origin) -> Path:
        if folder := self.folder_for(origin):
            return folder
        with self._making_scratch:
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="crowdgauge-")
            return Path(self._scratch.name)

    def claim_folder(self) -> None:
        """Open the folder now, so that a mistake is heard of before anybody walks away.

        A full disk is no reason to go without alarms.
        """
        with self._in_use:
            try:
                self._log_for(Origin.LIVE)
            except DiskFull as full:
                live = [each for each in full.earlier_events if each.origin is Origin.LIVE]
                self._recalled = {each.subject for each in still_open(live)}
                self._monitor.desk.restore(live)

    def move_to(self, folder: Path) -> None:
        if folder.resolve() == self._default.resolve():
            raise UserError(f"{folder} is kept for live cameras: choose another folder.")
        if self._chosen and self._chosen.resolve() == folder.resolve():
            return
        with ExitStack() as held:
            if not self._in_use.acquire(timeout=1):
                raise UserError("The present log folder's disk is busy or does not answer: try again.")
            held.callback(self._in_use.release)
            opened = LogFolder(folder)
            self._write()
            previous, took_all, self._chosen = self._folder, self._chosen, folder
            # Each record must tell by itself which alarms are raised.
            standing = self._monitor.desk.standing()
            self._take_events()
            standing = [each for each in standing if each not in self._unwritten]
            if previous:
                self.outbox.save(previous.path, empty=True)
            self._recalled = set()
            self._take_up(opened)
            backlog = previous.give_up_backlog() if previous else []
            opened.write(
                [*(each for each in backlog if not (isinstance(each, Event) and each in standing)), *standing]
            )
        if previous:
            previous.write(
                ending(each, time.time(), "recorded elsewhere from here on")
                for each in still_open(standing)
                if took_all or each.origin is Origin.LIVE
            )
            self._report(previous.close())

    def close(self) -> None:
        self._sampler.close()
        self._closing = True
        self._sampled.set()
        self._thread.join()
        self._monitor.stop_judging()
        problem = self._write()
        self._report(self._folder.close() if self._folder else problem)
        if self._passing:
            self._passing.close()
        self._folder = self._passing = None
        self._diagnostics.close()
        if self._scratch:
            self._scratch.cleanup()

    def _take_up(self, opened: LogFolder) -> None:
        """What an earlier run left raised stays so, unless it was a replay's or has been raised anew."""
        self._folder, desk = opened, self._monitor.desk
        self._diagnostics.close()
        self._diagnostics.enter_context(diagnostics.kept_in(opened.path))
        self.outbox.load(opened.path)
        present = {each.subject for each in (*desk.standing(), *self._unwritten)}
        opened.write(
            ending(each, time.time(), "left open by an earlier run")
            for each in still_open(opened.earlier_events)
            if each.origin is not Origin.LIVE or each.subject in present - self._recalled
        )
        desk.restore(
            each
            for each in opened.earlier_events
            if each.origin is Origin.LIVE and each.subject not in present
        )

    def _take_events(self) -> None:
        while not self._events.empty():
            self._unwritten.append(self._events.get())

    def _log_for(self, origin: Origin) -> LogFolder:
        folder = self.folder_for(origin)
        if folder is None:
            self._passing = self._passing or LogFolder(self.history_for(origin))
            return self._passing
        if self._folder is None:
            self._take_up(LogFolder(folder))
        assert self._folder is not None
        return self._folder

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
        """All that has been sampled, and the alarms' events. Both wait for a folder that cannot be opened."""
        self._take_events()
        if self._folder:  # First, so that no alarm is in the record that a restart would leave undelivered.
            self.outbox.save(self._folder.path)
        while self._sampler.taken:
            self._unplaced.append(self._sampler.taken.popleft())
        origins = {origin for origin, _ in self._unplaced} | {each.origin for each in self._unwritten}
        if self._monitor.venue.nodes:  # Their alarms of the last run must be there before they are heard.
            origins.add(Origin.LIVE)
        problem = None if origins or self._folder is None else self._folder.write([])
        for origin in sorted(origins, key=lambda each: each is Origin.LIVE):
            try:
                log = self._log_for(origin)
            except UserError as error:
                problem = str(error)
                if isinstance(error, FolderInUse):  # Those seconds are the other's to record.
                    self._take_unplaced(origin)
                continue
            events = [each for each in self._unwritten if each.origin is origin]
            self._unwritten = [each for each in self._unwritten if each.origin is not origin]
            problem = log.write([*self._take_unplaced(origin), *events]) or problem
        while self._folder and self._folder.notices:
            self._notice = self._folder.notices.pop(0), steady_s() + _NOTICE_S
            _log.warning("%s", self.notice)
        return problem

    def _take_unplaced(self, origin: Origin) -> list[Row | Setting]:
        taken = [entry for each, entry in self._unplaced if each is origin]
        self._unplaced = deque((pair for pair in self._unplaced if pair[0] is not origin), MAX_WAITING_ROWS)
        return taken

    def _judge_disk(self, problem: str | None) -> None:
        """A CSV file that is locked loses nothing, and so is no alarm."""
        situation, folder, fault = self._monitor.situation(), self._folder, None
        if problem and not (folder and folder.stores):
            fault = "The record cannot be written."
        elif folder:
            free, days = space.room(folder.path, len(situation.everything))
            fault = f"Only {free / 1e9:.1f} GB are free for the record." if space.is_low(free, days) else None
        self._monitor.faults[DISK] = Unknown(Status.ERROR, fault) if fault else None

    def _prune(self) -> str | None:
        keep_days = self._monitor.venue.record.keep_days
        if not (self._folder and keep_days):
            return None
        cameras = {each.camera for each in self._monitor.situation().everything}
        return self._folder.prune(cameras, local_time(time.time()).date(), keep_days)

    def _report(self, problem: str | None) -> None:
        if problem != self._problem:
            _log.warning("%s", problem or "Recording again.")
        self._problem = problem
