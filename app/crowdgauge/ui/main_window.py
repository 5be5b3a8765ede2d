"""The window: the alarms above, one of its pages below, and what its actions do."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, QUrl, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QDesktopServices
from PyQt6.QtWidgets import QMainWindow, QVBoxLayout, QWidget
from wakepy import keep

from crowdgauge.readings import Origin
from crowdgauge.records.log_folder import default_folder
from crowdgauge.records.recorder import Recorder
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.station import Station
from crowdgauge.ui.alarms.banner import Banner
from crowdgauge.ui.alarms.siren import Siren
from crowdgauge.ui.faults import Faults
from crowdgauge.ui.file_dialogs import ask_for_folder
from crowdgauge.ui.guide import Guide
from crowdgauge.ui.live.dashboard import Dashboard
from crowdgauge.ui.live.snapshot import ask_to_save_snapshot
from crowdgauge.ui.menus import Menus
from crowdgauge.ui.pages import Pages
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.setup.check_dialog import CheckDialog
from crowdgauge.ui.sources import Sources
from crowdgauge.ui.status_bar import StatusBar
from crowdgauge.ui.text import confirm, message
from crowdgauge.ui.welcome import Welcome
from crowdgauge.venue.camera import CameraSettings

_REFRESH_MS, _STATUS_MS = 30, 500


class MainWindow(QMainWindow):
    closed = pyqtSignal()

    def __init__(self, station: Station, recorder: Recorder, preferences: Preferences) -> None:
        super().__init__()
        self._station, self._recorder, self._preferences = station, recorder, preferences
        self.venue = OpenVenue(station)
        self.dashboard = Dashboard(preferences.opacity_percent, recorder.history_for)
        self.dashboard.private = preferences.private
        self.pages = Pages(self.dashboard, station, self.venue, lambda: recorder.history_for(self._origin()))
        self.sources = Sources(self, self.venue, self.dashboard)
        self.banner, self.siren = Banner(station, preferences, self.pages.show_place), Siren(self)
        self.status, self.menus = StatusBar(recorder), Menus(self)
        pages = self.pages
        self.guide = Guide(
            [
                self.sources.ask_for_camera,
                pages.edit_zones,
                pages.edit_zones,
                pages.show_settings,
                station.test_alarm,
            ]
        )
        self._fill_menus()
        self.welcome = Welcome([self.menus.guide, *self.menus.openers])
        self._awake, self._may_sleep = ExitStack(), False
        self.pages.addWidget(self.welcome)
        self.faults = Faults(station)
        self._lay_out()
        for interval_ms, refresh in ((_REFRESH_MS, self._refresh), (_STATUS_MS, self._refresh_status)):
            timer = QTimer(self)
            timer.timeout.connect(refresh)
            timer.start(interval_ms)
            refresh()

    def _lay_out(self) -> None:
        self.setStatusBar(self.status)
        self.setMenuBar(self.menus.bar)
        self.addToolBar(self.menus.toolbar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(self.faults)
        column.addWidget(self.guide)
        column.addWidget(self.pages, 1)
        self.resize(1360, 860)
        self.restoreGeometry(self._preferences.layout("window"))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        self.dashboard.splitter.restoreState(self._preferences.layout("plot"))

    def _refresh(self) -> None:
        snapshot = self._station.snapshot()
        before = self.dashboard.shown
        self.siren.follow(snapshot.alarms.soundings)
        with self.faults.of(self.dashboard):
            self.dashboard.show_snapshot(snapshot)
        shown = snapshot if self.faults.hides(self.dashboard) else self.dashboard.shown or snapshot
        if self.faults.hides(self.banner):
            self.banner.hide()
        elif shown is not before or not (snapshot.everything and self.banner.shows(snapshot)):
            with self.faults.of(self.banner):
                self.banner.show_snapshot(replace(shown, alarms=snapshot.alarms))
        self.pages.show_snapshot(snapshot, self.welcome, self.faults)
        self.guide.show_snapshot(snapshot)
        self.banner.keep_height(self.pages.chosen not in (None, self.pages.history, self.pages.settings))
        current = self.dashboard.current
        self.menus.live.setChecked(self.pages.chosen is None)
        self.menus.history.setChecked(self.pages.chosen is self.pages.history)
        self.menus.toolbar.setVisible(self.pages.currentWidget() is not self.welcome)
        for action in self.menus.need_cameras:
            action.setEnabled(current is not None)
        for action in self.menus.need_zones:
            action.setEnabled(bool(snapshot.everything))
        self.menus.correct.setEnabled(bool(snapshot.venue.occupancies))
        name = current.settings.name if current and self.dashboard.single else self.venue.title
        self.setWindowTitle(f"{name} – Crowdgauge" if name else "Crowdgauge")

    def _refresh_status(self) -> None:
        problems = [self.venue.unsaved or "", "No sound output: alarms are silent." * self.siren.silent]
        problems += ["The display may go to sleep."] * self._may_sleep
        snapshot = self._station.snapshot()
        self.status.show_state(snapshot, self._station.counter, self.dashboard.current, problems)
        self.sources.ask_for_lost_passwords(snapshot)
        verb = "Stop" if self._has_log_folder() and self._recorder.csv_on else "Start"
        self.menus.csv_log.setText(f"{verb} CSV &log")
        if self.venue.file and self.venue.file.path.resolve() != self._preferences.last_venue:
            self._preferences.last_venue = self.venue.file.path

    def _origin(self) -> Origin:
        return self.dashboard.current.feed.origin if self.dashboard.current else Origin.LIVE

    def _fill_menus(self) -> None:
        self.menus.add_file(self.sources, self.pages, self._save_snapshot, self.quit)
        self.menus.add_camera(self._station, self.sources, self.pages, self.dashboard)
        self.menus.add_alarms(self._station, self.venue, self._preferences, self._check)
        self.menus.add_log(self.pages, self.switch_csv_log, self.ask_for_log_folder, self._open_log_folder)
        self.menus.add_view(self.pages, self.dashboard, self._preferences, self.switch_full_screen)
        self.menus.add_help(self._station.counter.card, lambda: self.guide.start(self._station.snapshot()))

    def _save_snapshot(self, camera: CameraSettings) -> None:
        if view := self._station.snapshot().view(camera.name):
            ask_to_save_snapshot(self, view, self.dashboard.look)

    def _check(self) -> None:
        CheckDialog(
            self, self._station, self._recorder.folder_for(Origin.LIVE) or default_folder(), self.venue
        )

    def _open_log_folder(self) -> None:
        folder = self._recorder.history_for(self._origin())
        if not (folder.is_dir() and QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))):
            message(self, f"The log folder is {folder}.")

    def _has_log_folder(self) -> bool:
        return bool(self.dashboard.board.rows) and self._recorder.folder_for(self._origin()) is not None

    def switch_csv_log(self) -> None:
        if self._has_log_folder():
            self._recorder.csv_on = not self._recorder.csv_on
            self._refresh_status()
        else:
            self.ask_for_log_folder()

    def ask_for_log_folder(self) -> None:
        def log_to(folder: Path) -> None:
            self._recorder.move_to(folder)
            self._recorder.csv_on = True
            self._refresh_status()

        ask_for_folder(self, "Folder for the record and the CSV log", log_to)

    def switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.menus.bar.setVisible(not self.isFullScreen())
        self._awake.close()
        self._may_sleep = (
            self.isFullScreen() and not self._awake.enter_context(keep.presenting(on_fail="pass")).active
        )

    def quit(self) -> None:
        """It asks only where something would be lost."""
        alarms, teaching, editor = (
            self._station.snapshot().alarms.raised.values(),
            self.pages.teaching,
            self.pages.editor,
        )
        losses = {
            "A crowd alarm is raised.": any(
                each.subject.kind.traits.graded and each.origin is Origin.LIVE for each in alarms
            ),
            self.venue.unsaved or "": self.venue.unsaved,
            "Frames are being collected or learned from.": teaching and teaching.busy,
            "A recording is being analysed.": self.pages.review and self.pages.review.busy,
            "A drawing is not saved.": editor and editor.drawing.can_step(-1),
        }
        if doubts := [text for text, holds in losses.items() if holds]:
            confirm(self, f"{' '.join(doubts)} Quit all the same?", self.close)
        else:
            self.close()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and event.spontaneous():
            event.ignore()
            QTimer.singleShot(0, self.quit)
            return
        self._preferences.keep_layout("window", self.saveGeometry())
        self._preferences.keep_layout("plot", self.dashboard.splitter.saveState())
        self._preferences.opacity_percent = self.dashboard.slider.value()
        self._awake.close()
        self.pages.close_page(self.pages.teaching)
        self.pages.close_review()
        for timer in self.findChildren(QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly):
            timer.stop()
        super().closeEvent(event)
        self.closed.emit()
