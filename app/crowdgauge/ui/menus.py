"""Every action of the window, with its place in the menus and the toolbar, and its keys."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QWidget

from crowdgauge.presenting import wording
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.station import Station
from crowdgauge.ui.alarms.correction import CorrectionForm
from crowdgauge.ui.alarms.seen_clear import SeenClearForm
from crowdgauge.ui.alarms.shelving import ShelveForm
from crowdgauge.ui.file_dialogs import ask_for_folder
from crowdgauge.ui.history.viewer import show_viewer
from crowdgauge.ui.live.dashboard import Dashboard
from crowdgauge.ui.manual import show_manual
from crowdgauge.ui.pages import Pages
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.setup.alarm_settings import AlarmSettingsForm
from crowdgauge.ui.setup.group_form import GroupForm, OccupancyForm
from crowdgauge.ui.sources import Sources
from crowdgauge.ui.text import message
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.card import Card

_Act = Callable[[], object]


class Menus:
    def __init__(self, window: QWidget) -> None:
        self._window, self.bar, self.toolbar = window, QMenuBar(), QToolBar("Toolbar")
        self.toolbar.setMovable(False)

    def add_file(
        self, sources: Sources, pages: Pages, save: Callable[[CameraSettings], None], close: _Act
    ) -> None:
        add = self._menu("&File")
        self.openers = [
            add("Add &camera…", "Ctrl+N", sources.ask_for_camera, "An RTSP or HTTP address, or a webcam"),
            add(
                "Analyse a &recording…",
                "Ctrl+Shift+A",
                pages.ask_for_recording,
                "A recorder’s export, counted at its true time",
            ),
            add("Open &video…", "Ctrl+O", sources.ask_for_video, "Replay a recording as if it were live"),
            add("Open v&enue…", "Ctrl+Shift+O", sources.ask_for_venue, "Cameras and zones from a venue file"),
            add(
                "Open the &demo", "Ctrl+D", sources.open_demo, "A drill on a simulated crowd, really counted"
            ),
        ]
        self._current.addSeparator()
        add("&New venue", "", sources.new_venue)
        self.need_zones = [add("Save venue &as…", "Ctrl+Shift+S", sources.ask_to_save_venue)]
        self.need_cameras = [add("Save &snapshot…", "Ctrl+S", partial(pages.with_camera, save))]
        self._current.addSeparator()
        self.settings = add(
            "Se&ttings", "Ctrl+,", pages.show_settings, "Phones, other systems, and what is kept"
        )
        add("&Quit", "Ctrl+Q", close)

    def add_camera(self, station: Station, sources: Sources, pages: Pages, dashboard: Dashboard) -> None:
        add = self._menu("&Camera")
        self.need_cameras += [
            zones := add("&Zones and calibration", "Ctrl+E", pages.edit_zones),
            teach := add("Acc&uracy", "Ctrl+U", pages.teach, "Measure the count on a camera, and improve it"),
            add("&Edit camera…", "", partial(pages.with_camera, sources.ask_for_camera)),
            add(
                "&Connect again",
                "F5",
                partial(pages.with_camera, lambda camera: station.restart(camera.name)),
            ),
            add("&Remove camera", "Ctrl+W", partial(pages.with_camera, sources.remove)),
        ]
        self._current.addSeparator()
        add("&Next camera", "PgDown", partial(dashboard.step, 1))
        add("&Previous camera", "PgUp", partial(dashboard.step, -1))
        add("&All cameras", "Ctrl+G", dashboard.show_all)
        self.toolbar.addActions([self.openers[0], zones, teach])

    def add_alarms(self, station: Station, venue: OpenVenue, preferences: Preferences, check: _Act) -> None:
        add, window = self._menu("&Alarms"), self._window
        self.toolbar.addAction(add("&Check readiness…", "Ctrl+K", check))
        self.toolbar.addAction(add("&Test alarm", "Ctrl+T", station.test_alarm))
        self.need_zones += [
            add("&I can see that it is clear…", "", partial(SeenClearForm, window, station, preferences)),
            add("&Shelve an alarm…", "", partial(ShelveForm, window, station, preferences)),
            add("Alarm s&ettings…", "", partial(AlarmSettingsForm, window, venue)),
        ]
        self.need_zones += [
            add("&Groups of zones…", "", lambda: GroupForm(window, venue, station.snapshot())),
            add("&People inside…", "", lambda: OccupancyForm(window, venue, station.snapshot())),
        ]
        self.correct = add(
            "C&orrect the people inside…", "", partial(CorrectionForm, window, station, preferences)
        )

    def add_log(self, pages: Pages, switch_csv: _Act, choose_folder: _Act, open_folder: _Act) -> None:
        add, read = self._menu("&Log"), partial(show_viewer, parent=self._window)
        self.csv_log = add("Start CSV &log", "Ctrl+L", switch_csv)
        add("Choose log &folder…", "Ctrl+Shift+L", choose_folder)
        add("&Open the log folder", "", open_folder)
        add("Write &report…", "Ctrl+R", pages.write_report)
        add(
            "Read &another log folder…", "", partial(ask_for_folder, self._window, "Log folder to read", read)
        )
        self.need_zones.append(self.csv_log)

    def add_view(
        self, pages: Pages, dashboard: Dashboard, preferences: Preferences, full_screen: _Act
    ) -> None:
        def follow() -> None:
            dashboard.overlay_on = overlay.isChecked()
            dashboard.private = preferences.private = privacy.isChecked()

        add, slider = self._menu("&View"), dashboard.slider
        self.live = add("&Live", "Ctrl+1", pages.show_live, checked=True)
        self.history = add("&History", "Ctrl+2", pages.show_history, checked=False)
        self._current.addSeparator()
        overlay = add("Density &overlay", "O", follow, checked=True)
        add("&Stronger overlay", "]", lambda: slider.setValue(slider.value() + 10))
        add("&Fainter overlay", "[", lambda: slider.setValue(slider.value() - 10))
        privacy = add("&Privacy", "P", follow, "Hides the people", dashboard.private)
        self.toolbar.insertActions(self.openers[0], [self.live, self.history])
        self.toolbar.insertSeparator(self.openers[0])
        self.toolbar.addWidget(gap := QWidget())
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addActions([self.settings, privacy, add("F&ull screen", "F11", full_screen)])

    def add_help(self, card: Card, guide: _Act) -> None:
        add = self._menu("&Help")
        self.guide = add("&Set up step by step", "", guide, "From a first camera to an alarm on your phone")
        add("&Manual", "F1", partial(show_manual, self._window))
        add("&About Crowdgauge", "", partial(message, self._window, wording.about(card), "About Crowdgauge"))

    def _menu(self, title: str) -> Callable[..., QAction]:
        self._current = QMenu(title, self._window)
        self.bar.addMenu(self._current)
        return self._add

    def _add(self, text: str, keys: str, act: _Act, hint: str = "", checked: bool | None = None) -> QAction:
        action = QAction(text, self._window)
        action.setShortcut(keys)
        action.setToolTip(hint)
        action.setIconText(text.replace("&", ""))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        action.triggered.connect(lambda: act())
        self._current.addAction(action)
        self._window.addAction(action)  # Its keys must work in full screen too, where the menus are hidden.
        return action
