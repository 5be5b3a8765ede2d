"""The window: the alarms above, one of its pages below, and what its actions do."""

from contextlib import ExitStack
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QMainWindow, QVBoxLayout, QWidget
from wakepy import keep

from crowdgauge import __version__
from crowdgauge.alarms.events import Kind, Subject
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.open_venue import OpenVenue
from crowdgauge.reading import WHOLE_FRAME, Origin
from crowdgauge.records.log_folder import default_folder
from crowdgauge.records.recorder import Recorder
from crowdgauge.ui import theme
from crowdgauge.ui.alarms.banner import Banner
from crowdgauge.ui.alarms.seen_clear import SeenClearForm
from crowdgauge.ui.alarms.shelving import ShelveForm
from crowdgauge.ui.alarms.siren import Siren
from crowdgauge.ui.controls import paragraph
from crowdgauge.ui.faults import Faults
from crowdgauge.ui.file_dialogs import ask_for_folder
from crowdgauge.ui.history.viewer import show_viewer
from crowdgauge.ui.live.dashboard import Dashboard
from crowdgauge.ui.live.snapshot import ask_to_save_snapshot
from crowdgauge.ui.menus import Menus
from crowdgauge.ui.pages import Pages
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.setup.alarm_settings import AlarmSettingsForm
from crowdgauge.ui.setup.check_dialog import CheckDialog
from crowdgauge.ui.setup.group_form import GroupForm
from crowdgauge.ui.sources import Sources
from crowdgauge.ui.status_bar import StatusBar
from crowdgauge.ui.text import confirm, message
from crowdgauge.ui.welcome import Welcome
from crowdgauge.venue.camera import CameraSettings

_REFRESH_MS, _STATUS_MS = 30, 500


class MainWindow(QMainWindow):
    closed = pyqtSignal()

    def __init__(self, monitor: Monitor, recorder: Recorder, preferences: Preferences) -> None:
        super().__init__()
        self._monitor, self._recorder, self._preferences = monitor, recorder, preferences
        self.venue = OpenVenue(monitor)
        self.dashboard = Dashboard(preferences.opacity_percent)
        self.dashboard.private = preferences.private
        self.pages = Pages(self.dashboard, monitor, self.venue, lambda: recorder.history_for(self._origin()))
        self.sources = Sources(self, self.venue, self.dashboard)
        self.banner, self.siren = Banner(monitor, preferences, self.pages.show_camera), Siren(self)
        self.status, self.menus, self.unsaved = StatusBar(), Menus(self), paragraph()
        self.welcome = Welcome(self.menus.openers)
        self._awake, self._may_sleep = ExitStack(), False
        self.pages.addWidget(self.welcome)
        self.faults = Faults(monitor)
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
        self.unsaved.setContentsMargins(12, 8, 12, 0)
        column.addWidget(self.unsaved)
        column.addWidget(self.pages, 1)
        self.resize(1360, 860)
        self.restoreGeometry(self._preferences.layout("window"))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        self.dashboard.splitter.restoreState(self._preferences.layout("plot"))

    def _refresh(self) -> None:
        situation = self._monitor.situation()
        desk, before = self._monitor.desk, self.dashboard.readings
        soundings, alarms = desk.soundings, desk.alarms()
        self.siren.follow(soundings)
        with self.faults.of(self.dashboard):
            self.dashboard.show_situation(situation, alarms)
        readings = situation.everything if self.faults.hides(self.dashboard) else self.dashboard.readings
        if self.faults.hides(self.banner):
            self.banner.hide()
        elif readings is not before or not (before and self.banner.shows(alarms)):
            with self.faults.of(self.banner):
                self.banner.show_alarms(alarms, desk.shelves(), {each.place: each for each in readings})
        self.pages.show_situation(situation, self.welcome, self.faults)
        current = self.dashboard.current
        self.menus.live.setChecked(self.pages.chosen is None)
        self.menus.history.setChecked(self.pages.chosen is self.pages.history)
        self.menus.toolbar.setVisible(self.pages.currentWidget() is not self.welcome)
        for action in self.menus.need_cameras:
            action.setEnabled(current is not None)
        for action in self.menus.need_zones:
            action.setEnabled(bool(situation.everything))
        name = current.settings.name if current and self.dashboard.single else self.venue.title
        self.setWindowTitle(f"{name} – Crowdgauge" if name else "Crowdgauge")

    def _refresh_status(self) -> None:
        problems = ["No sound output: alarms are silent."] * self.siren.silent
        problems = [*self._monitor.problems.values(), *problems]
        problems += ["The display may go to sleep."] * self._may_sleep
        self.status.show_state(self._monitor, self._recorder, self.dashboard.current, problems)
        self.unsaved.show_text(self.venue.unsaved or "", theme.PROBLEM)
        self.unsaved.setVisible(bool(self.venue.unsaved))
        verb = "Stop" if self._has_log_folder() and self._recorder.csv_on else "Start"
        self.menus.csv_log.setText(f"{verb} CSV &log")
        if self.venue.file and self.venue.file.path.resolve() != self._preferences.last_venue:
            self._preferences.last_venue = self.venue.file.path

    def _origin(self) -> Origin:
        return self.dashboard.current.feed.origin if self.dashboard.current else Origin.LIVE

    def edit_camera(self) -> None:
        self.pages.with_camera(self.sources.ask_for_camera)

    def remove_camera(self) -> None:
        self.pages.with_camera(self.sources.remove)

    def save_snapshot(self) -> None:
        def save(camera: CameraSettings) -> None:
            for view in self._monitor.views():
                if view.settings.name == camera.name:
                    ask_to_save_snapshot(self, view, self.dashboard.look)

        self.pages.with_camera(save)

    def check(self) -> None:
        CheckDialog(
            self,
            self._monitor,
            self._recorder.folder_for(Origin.LIVE) or default_folder(),
            lambda: {"Record": self._recorder.problem, "Venue": self.venue.lost_by_a_restart()},
        )

    def test_alarm(self) -> None:
        self._monitor.desk.test()

    def shelve(self) -> None:
        nodes, everything = self._monitor.venue.nodes, self._monitor.situation().everything
        readings = [each for each in everything if each.camera not in nodes]
        subjects = [Subject(Kind.SIGHT, *each.place) for each in readings if each.zone == WHOLE_FRAME]
        subjects += [Subject(Kind.CONTACT, node, WHOLE_FRAME) for node in nodes]
        subjects += [Subject(Kind.CROWD, *each.place) for each in readings if each.limits]
        ShelveForm(self, self._monitor.desk, self._preferences, subjects)

    def say_that_it_is_clear(self) -> None:
        SeenClearForm(self, self._monitor, self._preferences)

    def edit_alarm_settings(self) -> None:
        AlarmSettingsForm(self, self.venue)

    def edit_groups(self) -> None:
        GroupForm(self, self.venue)

    def _has_log_folder(self) -> bool:
        return bool(self.dashboard.readings) and self._recorder.folder_for(self._origin()) is not None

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

    def ask_for_log_to_read(self) -> None:
        def show(folder: Path) -> None:
            show_viewer(folder, self)

        ask_for_folder(self, "Log folder to read", show)

    def set_private(self, private: bool) -> None:
        self.dashboard.private = self._preferences.private = private

    def switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self.menus.bar.setVisible(not self.isFullScreen())
        self._awake.close()
        self._may_sleep = (
            self.isFullScreen() and not self._awake.enter_context(keep.presenting(on_fail="pass")).active
        )

    def about(self) -> None:
        card = self._monitor.counter.card
        lines = [f"Crowdgauge {__version__}, free software under the GPL, version 3.", ""]
        lines.append(f"Counts are estimates. The mean error of {card.name}, in people a picture:")
        lines += [f"    {error.mae:.1f} on {error.data}" for error in card.measured_errors]
        lines += ["", "On your cameras it may be larger: compare it with a count by eye."]
        message(self, "\n".join(lines), "About Crowdgauge")

    def quit(self) -> None:
        """It asks only where something would be lost."""
        raised = any(
            alarm.subject.kind is Kind.CROWD and alarm.origin is Origin.LIVE
            for alarm in self._monitor.desk.alarms()
        )
        doubts = ["A crowd alarm is raised."] * raised + ["Not everything is saved."] * bool(
            self.venue.unsaved
        )
        doubts += ["Frames are being collected or learned from."] * bool(
            self.pages.teaching and self.pages.teaching.busy
        )
        doubts += ["A drawing is not saved."] * bool(
            self.pages.editor and self.pages.editor.drawing.can_step(-1)
        )
        if doubts:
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
        for timer in self.findChildren(QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly):
            timer.stop()
        super().closeEvent(event)
        self.closed.emit()
