"""Opening, changing and closing cameras and venues from the window."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from crowdgauge.capture.camera import Link
from crowdgauge.capture.diagnosis import Remedy
from crowdgauge.capture.source import parse_source
from crowdgauge.readings import Origin
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui.file_dialogs import ask_for_file, ask_for_video, ask_where_to_save, documents_folder
from crowdgauge.ui.live.dashboard import Dashboard
from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.ui.text import confirm, reporting
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge.venue.saving import VenueFile


class Sources:
    def __init__(self, window: QWidget, venue: OpenVenue, dashboard: Dashboard) -> None:
        self._window, self._venue, self._dashboard = window, venue, dashboard
        self._asked: set[Link] = set()

    def ask_for_camera(self, camera: CameraSettings | None = None) -> CameraDialog:
        return CameraDialog(
            self._window, self._venue, camera, self._dashboard.private, self._dashboard.choose
        )

    def ask_for_lost_passwords(self, snapshot: Snapshot) -> None:
        """One camera at a time, and each only once."""
        for view in snapshot.views:
            lost = view.feed.diagnosis and view.feed.diagnosis.remedy is Remedy.TYPE_PASSWORD
            if lost and view.settings.link not in self._asked and not self._window.findChild(CameraDialog):
                self._asked.add(view.settings.link)
                self.ask_for_camera(view.settings).ask_for_password()

    def ask_for_video(self) -> None:
        def play(path: Path) -> None:
            self._dashboard.choose(self._venue.open_video(parse_source(str(path))))

        ask_for_video(self._window, play)

    def ask_for_venue(self) -> None:
        ask_for_file(self._window, "Open venue", "Venues (*.toml *.TOML)", self.open_venue)

    def ask_to_save_venue(self) -> None:
        suggestion = self._venue.file.path if self._venue.file else documents_folder() / "venue.toml"
        ask_where_to_save(self._window, "Save venue as", suggestion, self._venue.save)

    def open_demo(self) -> None:
        self._once_confirmed(self._venue.venue.cameras, self._venue.open_drill, nodes=self._venue.venue.nodes)

    def new_venue(self) -> None:
        venue = self._venue.venue
        self._once_confirmed(venue.cameras, lambda: self._venue.open(EMPTY_VENUE), nodes=venue.nodes)

    def open_venue(self, path: Path) -> None:
        with reporting(self._window):
            file = VenueFile(path)
            staying = {camera.source.identity for camera in file.venue.cameras}
            leaving = [
                camera for camera in self._venue.venue.cameras if camera.source.identity not in staying
            ]
            nodes = [node for node in self._venue.venue.nodes if node not in file.venue.nodes]
            self._once_confirmed(leaving, lambda: self._venue.open(file), nodes=nodes)

    def remove(self, camera: CameraSettings) -> None:
        with reporting(self._window):
            self._venue.venue.with_camera(None, camera.name)
            drawn = (
                bool(camera.zones or camera.lines or camera.masks or camera.calibration)
                and not self._venue.is_drill
            )
            warning = (
                f"Remove {camera.name} from the venue, with its zones and calibration?" if drawn else None
            )
            self._once_confirmed([camera], lambda: self._venue.change_camera(None, camera.name), warning)

    def _once_confirmed(
        self,
        leaving: Sequence[CameraSettings],
        change: Callable[[], None],
        warning: str | None = None,
        nodes: Sequence[str] = (),
    ) -> None:
        """A slip of the hand must not end the watch on a live camera."""

        def go_ahead() -> None:
            with reporting(self._window):
                change()

        live = [camera.name for camera in leaving if camera.source.origin is Origin.LIVE] + list(nodes)
        if live or warning:
            confirm(self._window, warning or f"Stop watching and recording {', '.join(live)}?", go_ahead)
        else:
            go_ahead()
