"""Writes the monitor's readings and alarms down, once a second."""

import logging
import queue
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

from crowdgauge.alarms.events import Event, ending, still_open
from crowdgauge.capture.source import Kind
from crowdgauge.clock import local_time
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin, Status
from crowdgauge.records.log_folder import LogFolder, default_folder
from crowdgauge.records.record import Entry, Row, Setting
from crowdgauge.records.settings import described, described_camera
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)


class Recorder:
    """A chosen folder takes every camera. Without one, live cameras alone go to the user's data folder.

    The others then go to a temporary record, so that a drill has a history and a report while it lasts.
    """

    def __init__(self, monitor: Monitor, folder: Path | None = None) -> None:
        self._monitor = monitor
        self._chosen = folder is not None
        self._folder = self._opened(folder) if folder else None
        self._scratch = tempfile.TemporaryDirectory(prefix="crowdgauge-")
        self._passing: LogFolder | None = None
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._unwritten: list[Event] = []
        monitor.desk.listeners.append(self._events.put)
        self._in_use = threading.Lock()
        self.csv_on = True
        """The record itself never pauses."""
        self.problem: str | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._tick_for_ever, name="recorder", daemon=True)
        self._thread.start()

    def folder_for(self, origin: Origin) -> Path | None:
        """Where cameras of this origin are kept, if anywhere."""
        if self._chosen and self._folder:
            return self._folder.path
        return default_folder() if origin is Origin.LIVE else None

    def history_for(self, origin: Origin) -> Path:
        return self.folder_for(origin) or Path(self._scratch.name)

    def claim_folder(self) -> None:
        """Open the folder now, so that a mistake is heard of before anybody walks away."""
        with self._in_use:
            self._log_for(Origin.LIVE)

    def move_to(self, folder: Path) -> None:
        if folder.resolve() == default_folder().resolve():
            raise UserError(f"{folder} is kept for live cameras: choose another folder.")
        if self._folder and self._folder.path.resolve() == folder.resolve():
            return
        opened = LogFolder(folder)
        with self._in_use:
            self._write([])
            took_all = self._chosen
            previous, self._folder, self._chosen = self._folder, opened, True
            # Each record must tell by itself which alarms are raised.
            standing = self._monitor.desk.standing()
            self._take_events()
            standing = [each for each in standing if each not in self._unwritten]
            self._take_up(opened)
            opened.write(standing)
        if previous:
            previous.write(
                ending(each, time.time(), "recorded elsewhere from here on")
                for each in still_open(standing)
                if took_all or each.origin is Origin.LIVE
            )
            self._report(previous.close())

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._monitor.stop_judging()
        self._write([])
        if self._folder:
            self._report(self._folder.close())
        if self._passing:
            self._passing.close()
        self._folder = self._passing = None
        self._scratch.cleanup()

    def _opened(self, folder: Path) -> LogFolder:
        opened = LogFolder(folder)
        self._take_up(opened)
        return opened

    def _take_up(self, opened: LogFolder) -> None:
        """What an earlier run left raised stays so, unless it was a replay's or has been raised anew."""
        desk = self._monitor.desk
        present = {each.subject for each in desk.standing()}
        opened.write(
            ending(each, time.time(), "left open by an earlier run")
            for each in still_open(opened.earlier_events)
            if each.origin is not Origin.LIVE or each.subject in present
        )
        desk.restore(each for each in opened.earlier_events if each.origin is Origin.LIVE)

    def _take_events(self) -> None:
        while not self._events.empty():
            self._unwritten.append(self._events.get())

    def _log_for(self, origin: Origin) -> LogFolder:
        if self.folder_for(origin) is None:
            self._passing = self._passing or LogFolder(Path(self._scratch.name))
            return self._passing
        self._folder = self._folder or self._opened(default_folder())
        return self._folder

    def _tick_for_ever(self) -> None:
        last_s = int(time.time())
        while not self._closing.wait(1 - time.time() % 1):
            second = int(time.time())
            if second != last_s:
                last_s = second
                with self._in_use:
                    try:
                        self._report(self._tick(local_time(second)))
                    except Exception as error:  # Nobody would notice that recording had stopped, unless told.
                        _log.debug("Recording failed", exc_info=True)
                        self._report(f"Recording has failed ({type(error).__name__}).")

    def _tick(self, now: datetime) -> str | None:
        situation = self._monitor.situation()
        views = [view for view in situation.views if self._takes(view)]
        left_out = {view.settings.name for view in situation.views} - {view.settings.name for view in views}
        left_out |= {
            group.name
            for group in situation.venue.groups
            if all(camera in left_out for camera, _ in group.zones)
        }
        entries: list[tuple[Origin, Entry]] = [
            (each.origin, Row(now, each, self.csv_on and self.folder_for(each.origin) is not None))
            for each in situation.readings
            if each.camera not in left_out
        ]
        for view in views:
            entries.append(
                (
                    view.feed.origin,
                    Setting(
                        now,
                        f"Camera {view.settings.name}",
                        described_camera(view.settings, self._monitor.found_scale(view.settings.name)),
                    ),
                )
            )
        settings = described(situation.venue, self._monitor.counter.backend)
        for origin in {view.feed.origin for view in views}:
            entries += [(origin, Setting(now, topic, text)) for topic, text in settings.items()]
        return self._write(entries)

    def _write(self, entries: list[tuple[Origin, Entry]]) -> str | None:
        """With the alarms' events since last time. Those wait for a folder that cannot be opened yet."""
        self._take_events()
        entries = entries + [(event.origin, event) for event in self._unwritten]
        problem = None
        for origin in sorted({origin for origin, _ in entries}, key=lambda each: each is Origin.LIVE):
            try:
                log = self._log_for(origin)
            except UserError as error:
                problem = str(error)
                continue
            self._unwritten = [event for event in self._unwritten if event.origin is not origin]
            problem = log.write(entry for each, entry in entries if each is origin) or problem
        return problem if entries or self._folder is None else self._folder.write([])

    def _takes(self, view: CameraView) -> bool:
        # An HTTP address may yet turn out to be a recording.
        undecided = view.settings.source.kind is Kind.HTTP and view.readings[0].status is Status.CONNECTING
        return not (view.feed.finished or (undecided and not self._chosen))

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            _log.warning(problem or "Recording again.")
        self.problem = problem
