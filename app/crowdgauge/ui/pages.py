"""Which page the window shows. Those for one camera are made when asked for, and go with their camera."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QCursor
from PyQt6.QtWidgets import QMenu, QStackedWidget, QWidget

from crowdgauge.readings import Place
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.faults import Faults
from crowdgauge.ui.file_dialogs import ask_for_videos
from crowdgauge.ui.history.page import HistoryPage
from crowdgauge.ui.live.dashboard import Dashboard
from crowdgauge.ui.review.page import ReviewPage
from crowdgauge.ui.settings.page import SettingsPage
from crowdgauge.ui.setup.editor import Editor
from crowdgauge.ui.teach.page import TeachPage
from crowdgauge.ui.text import Label
from crowdgauge.venue.camera import CameraSettings


class Pages(QStackedWidget):
    def __init__(
        self, dashboard: Dashboard, station: Station, venue: OpenVenue, log: Callable[[], Path]
    ) -> None:
        super().__init__()
        self._dashboard, self._station, self._venue = dashboard, station, venue
        self.history = HistoryPage(log, self._worst_place)
        self.editor: Editor | None = None
        self.teaching: TeachPage | None = None
        self.settings: SettingsPage | None = None
        self._log, self._settings_of = log, venue.opened
        self.review: ReviewPage | None = None
        self.chosen: QWidget | None = None
        """In place of the live one."""
        self.failed = Label("This page has failed, and is tried again in a moment.", 22, True, theme.UNKNOWN)
        self.failed.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.failed)
        self.addWidget(dashboard)
        self.addWidget(self.history)
        dashboard.counts.teaching_wanted.connect(self._teach_without_labels)

    def show_snapshot(self, snapshot: Snapshot, without_cameras: QWidget, faults: Faults) -> None:
        for page in (self.editor, self.teaching):
            if page and (view := snapshot.view(page.camera_name)):
                with faults.of(page):
                    page.show_view(view, self._dashboard.private)
            else:
                self.close_page(page)
        if self.chosen is self.settings and self._settings_of is not self._venue.opened:
            self.chosen = None
        wanted = self.chosen or (self._dashboard if snapshot.everything else without_cameras)
        self.setCurrentWidget(self.failed if faults.hides(wanted) else wanted)

    def show_live(self) -> None:
        self.chosen = None

    def show_place(self, place: Place) -> None:
        self.show_live()
        self._dashboard.choose_place(place)

    def show_settings(self) -> None:
        """Made anew each time, since the venue may be another."""
        if self.settings:
            self.settings.deleteLater()
        self.chosen = self.settings = SettingsPage(self._venue, self._station.snapshot(), self._log)
        self._settings_of = self._venue.opened
        self.settings.finished.connect(self.show_live)
        self.addWidget(self.settings)

    def ask_for_recording(self) -> None:
        """An analysis that is under way comes first."""

        def review(paths: list[Path]) -> None:
            self.close_review()
            self.chosen = self.review = ReviewPage(paths, self._venue, lambda: self._dashboard.private)
            self.review.finished.connect(self.close_review)
            self.addWidget(self.review)

        if self.review and self.chosen is not self.review:
            self.chosen = self.review
        elif not (self.review and self.review.busy):
            ask_for_videos(self, review)

    def close_review(self) -> None:
        if page := self.review:
            page.stop()
            self.review, self.chosen = None, None if self.chosen is page else self.chosen
            self.removeWidget(page)
            page.deleteLater()

    def show_history(self) -> None:
        self.chosen = self.history

    def write_report(self) -> None:
        """Of the span that the history shows, which is the user's to choose first."""
        if self.chosen is self.history:
            self.history.writing.ask_for_report()
        self.show_history()

    def with_camera(self, then: Callable[[CameraSettings], object]) -> None:
        """The enlarged one. In the grid, it asks which."""
        current = self._dashboard.current
        if current and self._dashboard.single:
            then(current.settings)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addSection("Which camera?")
        for camera in self._venue.venue.cameras:
            menu.addAction(camera.name.replace("&", "&&"), partial(then, camera))
        menu.popup(QCursor.pos())

    def edit_zones(self) -> None:
        """A drawing that was left for another page is kept until it is saved or cancelled."""

        def edit(camera: CameraSettings) -> None:
            self.close_page(self.editor)
            self.editor = Editor(
                camera,
                lambda: self._venue.venue,
                lambda drawn, who: self._venue.keep_drawing(drawn.camera, drawn.renamed, who),
            )
            self._open_page(self.editor)

        if self.editor and self.editor.drawing.can_step(-1):
            self.chosen = self.editor
        else:
            self.with_camera(edit)

    def teach(self) -> None:
        """Work that is under way for one camera comes first."""

        def start(camera: CameraSettings) -> None:
            if not (self.teaching and self.teaching.camera_name == camera.name):
                self.close_page(self.teaching)
                self.teaching = TeachPage(camera, self._station, self._venue)
                self._open_page(self.teaching)
            self.chosen = self.teaching

        if self.teaching and (self.teaching.busy or self.teaching.lesson.verdict):
            self.chosen = self.teaching
        else:
            self.with_camera(start)

    def _teach_without_labels(self) -> None:
        self.teach()
        if self.teaching and not (self.teaching.busy or self.teaching.lesson.verdict):
            self.teaching.teach_without_labels()

    def close_page(self, page: Editor | TeachPage | None) -> None:
        if page is None:
            return
        if isinstance(page, TeachPage):
            page.stop()
            self.teaching = None
        else:
            self.editor = None
        self.chosen = None if self.chosen is page else self.chosen
        self.removeWidget(page)
        page.deleteLater()

    def _open_page(self, page: Editor | TeachPage) -> None:
        self.chosen = page
        page.finished.connect(lambda: self.close_page(page))
        self.addWidget(page)
        self._dashboard.choose(page.camera_name)

    def _worst_place(self) -> Place | None:
        return next((row.place.as_recorded() for row in self._dashboard.board.rows), None)
