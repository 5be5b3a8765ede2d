"""The window: its menus, and the pages that they act on."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import platformdirs
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QAction, QCloseEvent
from PyQt6.QtWidgets import QMainWindow, QMenu, QMenuBar, QStackedWidget, QToolBar

from crowdgauge import __version__
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.records.names import as_folder_name
from crowdgauge.records.recorder import Recorder
from crowdgauge.ui.dashboard import Dashboard
from crowdgauge.ui.file_dialogs import ask_for_folder, ask_where_to_save
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.snapshot import snapshot
from crowdgauge.ui.sources import Sources
from crowdgauge.ui.status_bar import StatusBar
from crowdgauge.ui.text import message
from crowdgauge.ui.welcome import Welcome
from crowdgauge_engine.errors import UserError

_REFRESH_MS, _STATUS_MS = 20, 500


class MainWindow(QMainWindow):
    def __init__(self, monitor: Monitor, recorder: Recorder, preferences: Preferences) -> None:
        super().__init__()
        self._monitor, self._recorder, self._preferences = monitor, recorder, preferences
        self.sources = Sources(self, monitor, preferences)
        self.dashboard = Dashboard(preferences.opacity_percent)
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self._menus = QMenuBar()
        self.setMenuBar(self._menus)
        self._toolbar = QToolBar("Toolbar")
        self._toolbar.setMovable(False)
        self.addToolBar(self._toolbar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.welcome = Welcome(self._add_file_menu())
        self._add_log_menu()
        self._add_view_menu()
        self._action(self._menu("&Help"), "&About Crowdgauge", "F1", self._about)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.dashboard)
        self.setCentralWidget(self._pages)

        self.setWindowTitle("Crowdgauge")
        self.resize(1360, 880)
        self.restoreGeometry(preferences.layout("window"))
        self.dashboard.splitter.restoreState(preferences.layout("plot"))
        for interval_ms, refresh in ((_REFRESH_MS, self._refresh), (_STATUS_MS, self._refresh_status)):
            timer = QTimer(self)
            timer.timeout.connect(refresh)
            timer.start(interval_ms)
            refresh()

    def _menu(self, title: str) -> QMenu:
        menu = QMenu(title, self)
        self._menus.addMenu(menu)
        return menu

    def _action(
        self, menu: QMenu, text: str, keys: str, act: Callable[[], object], hint: str = ""
    ) -> QAction:
        action = QAction(text, self)
        action.setShortcut(keys)
        action.setToolTip(hint)
        action.setIconText(text.replace("&", ""))
        action.triggered.connect(lambda: act())
        menu.addAction(action)
        return action

    def _add_file_menu(self) -> list[QAction]:
        """Returns the ways to start."""
        menu, sources = self._menu("&File"), self.sources
        openers = [
            self._action(
                menu,
                "Open &camera…",
                "Ctrl+N",
                sources.ask_for_camera,
                "An RTSP or HTTP address, or a webcam",
            ),
            self._action(menu, "Open &video…", "Ctrl+O", sources.ask_for_video, "Replay a recording"),
            self._action(
                menu,
                "Open v&enue…",
                "Ctrl+Shift+O",
                sources.ask_for_venue,
                "Cameras and zones from a venue file",
            ),
            self._action(
                menu, "Open the &demo", "Ctrl+D", sources.open_demo, "A simulated crowd, really counted"
            ),
        ]
        menu.addSeparator()
        self._snapshot = self._action(menu, "Save &snapshot…", "Ctrl+S", self._save_snapshot)
        self._close = self._action(menu, "C&lose camera", "Ctrl+W", self._close_camera)
        menu.addSeparator()
        self._action(menu, "&Quit", "Ctrl+Q", self.close)
        self._toolbar.addActions([*openers[:3], self._snapshot])
        return openers

    def _add_log_menu(self) -> None:
        menu = self._menu("&Log")
        self.csv_log = self._action(menu, "Start CSV &log", "Ctrl+L", self._switch_csv_log)
        self._action(menu, "Choose log &folder…", "Ctrl+Shift+L", self._ask_for_log_folder)
        self._toolbar.addAction(self.csv_log)

    def _add_view_menu(self) -> None:
        menu, video, cameras = self._menu("&View"), self.dashboard.video, self.dashboard.cameras
        overlay = self._action(
            menu, "Density &overlay", "O", lambda: video.switch_overlay(overlay.isChecked())
        )
        overlay.setCheckable(True)
        overlay.setChecked(True)
        self._action(menu, "&Stronger overlay", "]", lambda: video.slider.setValue(video.slider.value() + 10))
        self._action(menu, "&Fainter overlay", "[", lambda: video.slider.setValue(video.slider.value() - 10))
        menu.addSeparator()
        self._action(menu, "&Next camera", "PgDown", lambda: cameras.step(1))
        self._action(menu, "&Previous camera", "PgUp", lambda: cameras.step(-1))
        menu.addSeparator()
        full_screen = Qt.WindowState.WindowFullScreen
        self._action(
            menu, "F&ull screen", "F11", lambda: self.setWindowState(self.windowState() ^ full_screen)
        )

    def _refresh(self) -> None:
        self.dashboard.show_views(self._monitor.views())
        current = self.dashboard.current
        self._pages.setCurrentWidget(self.dashboard if current else self.welcome)
        self._toolbar.setVisible(current is not None)
        self.setWindowTitle(f"{current.settings.name} – Crowdgauge" if current else "Crowdgauge")
        for action in (self._snapshot, self._close, self.csv_log):
            action.setEnabled(current is not None)

    def _refresh_status(self) -> None:
        self.status.show_state(self._monitor, self._recorder, self.dashboard.current)
        verb = "Stop" if self._has_log_folder() and self._recorder.csv_on else "Start"
        self.csv_log.setText(f"{verb} CSV &log")
        self.csv_log.setIconText(f"{verb} CSV log")

    def _has_log_folder(self) -> bool:
        current = self.dashboard.current
        return current is not None and self._recorder.folder_for(current.feed.origin) is not None

    def _switch_csv_log(self) -> None:
        if self._has_log_folder():
            self._recorder.csv_on = not self._recorder.csv_on
            self._refresh_status()
        else:
            self._ask_for_log_folder()

    def _ask_for_log_folder(self) -> None:
        def log_to(folder: Path) -> None:
            self._recorder.move_to(folder)
            self._recorder.csv_on = True
            self._refresh_status()

        ask_for_folder(self, "Folder for the record and the CSV log", log_to)

    def _close_camera(self) -> None:
        if self.dashboard.current:
            self.sources.close(self.dashboard.current)

    def _save_snapshot(self) -> None:
        if (view := self.dashboard.current) is None:
            return
        # Of this moment, not of the one at which a file name has been typed.
        moment = datetime.now().astimezone()
        image = snapshot(view, self.dashboard.video.opacity, moment)

        def save(path: Path) -> None:
            if not image.save(str(path)):
                raise UserError(
                    f"{path} cannot be written: choose a .png or .jpg in a folder that you may write to."
                )

        name = f"{as_folder_name(view.settings.name)} {moment:%Y-%m-%d %H.%M.%S}.png"
        pictures = platformdirs.user_pictures_path()
        ask_where_to_save(
            self, "Save snapshot", (pictures if pictures.is_dir() else Path.home()) / name, save
        )

    def _about(self) -> None:
        card = self._monitor.counter.card
        lines = [f"Crowdgauge {__version__}, free software under the GPL, version 3.", ""]
        lines.append(f"Counts are estimates. The mean error of {card.name}, in people a picture:")
        lines += [f"    {error.mae:.1f} on {error.data}" for error in card.measured_errors]
        lines += ["", "On your cameras it may be larger: compare it with a count by eye."]
        message(self, "\n".join(lines), "About Crowdgauge")

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self._preferences.keep_layout("window", self.saveGeometry())
        self._preferences.keep_layout("plot", self.dashboard.splitter.saveState())
        self._preferences.opacity_percent = self.dashboard.video.slider.value()
        for timer in self.findChildren(QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly):
            timer.stop()
        super().closeEvent(event)
