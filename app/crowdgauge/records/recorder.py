"""Writes the monitor's readings down, once a second."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from crowdgauge.capture.source import Kind
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin, Status
from crowdgauge.records.log_folder import LogFolder, default_folder
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)


class Recorder:
    """A chosen folder takes every camera. Without one, live cameras alone go to the user's data folder."""

    def __init__(self, views: Callable[[], Sequence[CameraView]], folder: Path | None = None) -> None:
        self._views = views
        self._chosen = folder is not None
        self._folder = LogFolder(folder) if folder else None
        self._in_use = threading.Lock()
        self.csv_on = True
        """The record itself never pauses."""
        self.problem: str | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._tick_for_ever, name="recorder", daemon=True)
        self._thread.start()

    def folder_for(self, origin: Origin) -> Path | None:
        """Where cameras of this origin are recorded, if anywhere."""
        if self._chosen and self._folder:
            return self._folder.path
        return default_folder() if origin is Origin.LIVE else None

    def claim_folder(self) -> None:
        """Open the folder now, so that a mistake is heard of before anybody walks away."""
        with self._in_use:
            self._folder = self._folder or LogFolder(default_folder())

    def move_to(self, folder: Path) -> None:
        if folder.resolve() == default_folder().resolve():
            raise UserError(f"{folder} is kept for live cameras: choose another folder.")
        if self._folder and self._folder.path.resolve() == folder.resolve():
            return
        opened = LogFolder(folder)
        with self._in_use:
            previous, self._folder, self._chosen = self._folder, opened, True
        if previous:
            self._report(previous.close())

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._folder:
            self._report(self._folder.close())
            self._folder = None

    def _tick_for_ever(self) -> None:
        last_s = int(time.time())
        while not self._closing.wait(1 - time.time() % 1):
            second = int(time.time())
            if second != last_s:
                last_s = second
                with self._in_use:
                    self._report(self._tick(datetime.fromtimestamp(second, UTC).astimezone()))

    def _tick(self, now: datetime) -> str | None:
        readings = [reading for view in self._views() if self._takes(view) for reading in view.readings]
        if self._folder is None:
            if not readings:
                return None
            try:
                self._folder = LogFolder(default_folder())
            except UserError as error:
                return str(error)
        return self._folder.write(now, readings, self.csv_on)

    def _takes(self, view: CameraView) -> bool:
        # An HTTP address may yet turn out to be a recording.
        undecided = view.settings.source.kind is Kind.HTTP and view.readings[0].status is Status.CONNECTING
        if view.feed.finished or (undecided and not self._chosen):
            return False
        return self.folder_for(view.feed.origin) is not None

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            _log.warning(problem or "Recording again.")
        self.problem = problem
