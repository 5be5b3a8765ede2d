"""Opening and closing cameras from the window."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtWidgets import QMessageBox, QWidget

from crowdgauge.capture.recording import VIDEO_SUFFIXES
from crowdgauge.capture.source import Source, parse_source
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin
from crowdgauge.ui.camera_dialog import CameraDialog
from crowdgauge.ui.file_dialogs import ask_for_file
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.text import message
from crowdgauge.venue.demo import demo_camera
from crowdgauge.venue.loading import camera_for, load_venue
from crowdgauge.venue.model import CameraSettings
from crowdgauge_engine.errors import UserError


class Sources:
    def __init__(self, window: QWidget, monitor: Monitor, preferences: Preferences) -> None:
        self._window, self._monitor, self._preferences = window, monitor, preferences

    def ask_for_camera(self) -> None:
        dialog = CameraDialog(self._window)
        dialog.chosen.connect(self.add)
        dialog.open()

    def ask_for_video(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(VIDEO_SUFFIXES))
        ask_for_file(
            self._window, "Open video", f"Videos ({patterns})", lambda path: self.add(parse_source(str(path)))
        )

    def ask_for_venue(self) -> None:
        ask_for_file(self._window, "Open venue", "Venues (*.toml *.TOML)", self.open_venue)

    def add(self, source: Source) -> None:
        """Beside the others. The demo and ended replays make way; a camera opened again keeps its zones."""
        again = None
        for view in self._monitor.views():
            same = view.settings.source.identity == source.identity
            if same:
                again = view.settings.model_copy(update={"source": source})
            if same or view.feed.finished or view.feed.origin is Origin.SIMULATED:
                self._monitor.remove(view.settings.name)
        self._monitor.add(again or camera_for(source, (view.settings.name for view in self._monitor.views())))

    def open_demo(self) -> None:
        self._once_confirmed(self._monitor.views(), lambda: self.watch_only([demo_camera()]))

    def open_venue(self, path: Path) -> None:
        try:
            venue = load_venue(path)
        except UserError as error:
            message(self._window, str(error))
            return
        self._once_confirmed(self._monitor.views(), lambda: self.watch_only(venue.cameras, path))

    def close(self, view: CameraView) -> None:
        self._once_confirmed([view], lambda: self._monitor.remove(view.settings.name))

    def watch_only(self, cameras: Sequence[CameraSettings], venue: Path | None = None) -> None:
        for view in self._monitor.views():
            self._monitor.remove(view.settings.name)
        for camera in cameras:
            self._monitor.add(camera)
        if venue:
            self._preferences.last_venue = venue

    def _once_confirmed(self, leaving: Sequence[CameraView], change: Callable[[], None]) -> None:
        """A slip of the hand must not end the watch on a live camera."""
        live = [view.settings.name for view in leaving if view.feed.origin is Origin.LIVE]
        if not live:
            change()
            return
        box = message(self._window, f"Stop counting and recording {', '.join(live)}?")
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.accepted.connect(change)
