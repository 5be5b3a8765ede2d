"""Every action of the window, with its place in the menus and the toolbar, and its keys."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QWidget

if TYPE_CHECKING:
    from crowdgauge.ui.main_window import MainWindow


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self.bar, self.toolbar = window, QMenuBar(), QToolBar("Toolbar")
        self.toolbar.setMovable(False)
        sources, dashboard, add = window.sources, window.dashboard, self._add

        self._menu("&File")
        self.openers = [
            add("Add &camera…", "Ctrl+N", sources.ask_for_camera, "An RTSP or HTTP address, or a webcam"),
            add("Open &video…", "Ctrl+O", sources.ask_for_video, "Replay a recording"),
            add("Open v&enue…", "Ctrl+Shift+O", sources.ask_for_venue, "Cameras and zones from a venue file"),
            add(
                "Open the &demo", "Ctrl+D", sources.open_demo, "A drill on a simulated crowd, really counted"
            ),
        ]
        self._current.addSeparator()
        add("&New venue", "", sources.new_venue)
        self.need_zones = [add("Save venue &as…", "Ctrl+Shift+S", sources.ask_to_save_venue)]
        self.need_cameras = [add("Save &snapshot…", "Ctrl+S", window.save_snapshot)]
        self._current.addSeparator()
        add("&Quit", "Ctrl+Q", window.quit)

        self._menu("&Camera")
        zones = add("&Zones and calibration", "Ctrl+E", window.pages.edit_zones)
        teach = add(
            "Acc&uracy", "Ctrl+U", window.pages.teach, "Measure the count on a camera, and improve it"
        )
        self.need_cameras += [
            zones,
            teach,
            add("&Edit camera…", "", window.edit_camera),
            add("&Remove camera", "Ctrl+W", window.remove_camera),
        ]
        self._current.addSeparator()
        add("&Next camera", "PgDown", lambda: dashboard.step(1))
        add("&Previous camera", "PgUp", lambda: dashboard.step(-1))
        add("&All cameras", "Ctrl+G", dashboard.show_all)

        self._menu("&Alarms")
        check, test = (
            add("&Check readiness…", "Ctrl+K", window.check),
            add("&Test alarm", "Ctrl+T", window.test_alarm),
        )
        self.need_zones += [
            add("&I can see that it is clear…", "", window.say_that_it_is_clear),
            add("&Shelve an alarm…", "", window.shelve),
            add("Alarm s&ettings…", "", window.edit_alarm_settings),
        ]
        self.need_cameras.append(add("&Groups of zones…", "", window.edit_groups))

        self._menu("&Log")
        self.csv_log = add("Start CSV &log", "Ctrl+L", window.switch_csv_log)
        add("Choose log &folder…", "Ctrl+Shift+L", window.ask_for_log_folder)
        add("Write &report…", "Ctrl+R", window.pages.write_report)
        add("Read &another log folder…", "", window.ask_for_log_to_read)
        self.need_zones.append(self.csv_log)

        self._menu("&View")
        self.live = add("&Live", "Ctrl+1", window.pages.show_live, checked=True)
        self.history = add("&History", "Ctrl+2", window.pages.show_history, checked=False)
        self._current.addSeparator()
        overlay = add(
            "Density &overlay",
            "O",
            lambda: setattr(dashboard, "overlay_on", overlay.isChecked()),
            checked=True,
        )
        add("&Stronger overlay", "]", lambda: dashboard.slider.setValue(dashboard.slider.value() + 10))
        add("&Fainter overlay", "[", lambda: dashboard.slider.setValue(dashboard.slider.value() - 10))
        self.privacy = add(
            "&Privacy",
            "P",
            lambda: window.set_private(self.privacy.isChecked()),
            "Hides the people",
            dashboard.private,
        )
        full_screen = add("F&ull screen", "F11", window.switch_full_screen)

        self._menu("&Help")
        add("&About Crowdgauge", "F1", window.about)

        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addActions([self.live, self.history])
        self.toolbar.addSeparator()
        self.toolbar.addActions([self.openers[0], zones, teach, check, test])
        self.toolbar.addWidget(gap)
        self.toolbar.addActions([self.privacy, full_screen])

    def _menu(self, title: str) -> None:
        self._current = QMenu(title, self._window)
        self.bar.addMenu(self._current)

    def _add(
        self, text: str, keys: str, act: Callable[[], object], hint: str = "", checked: bool | None = None
    ) -> QAction:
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
