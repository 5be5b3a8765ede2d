"""Takes the manual's pictures from the real window, on the drill: make screenshots"""

import os
import tempfile
from collections.abc import Callable
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QWidget

from crowdgauge.readings import Level
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.ui.setup.drawing import Shape
from crowdgauge_engine.counter import Counter

PICTURES, WIDEST_PX = Path(__file__).parents[1] / "docs" / "pictures", 1000


def take(widget: QWidget, name: str, once: Callable[[], object] = lambda: True) -> None:
    while not once():
        QTest.qWait(50)
    QTest.qWait(700)
    smooth = Qt.TransformationMode.SmoothTransformation
    widget.grab().scaledToWidth(min(widget.width(), WIDEST_PX), smooth).save(str(PICTURES / f"{name}.png"))


def walk(window: MainWindow) -> None:
    take(window, "welcome")
    window.sources.ask_for_camera()
    dialog = window.findChild(CameraDialog)
    typed = ("rtsp://camera.example/stream1", "viewer", "a password", "North gate")
    for field, text in zip((dialog.address, dialog.user, dialog.password, dialog.name), typed, strict=True):
        QTest.keyClicks(field, text)
    take(dialog, "add-camera")
    dialog.reject()

    window.sources.open_demo()
    window.dashboard.choose("Main stage")
    QTest.qWait(5000)
    window.pages.edit_zones()
    assert window.pages.editor is not None
    window.pages.editor.canvas.picked.emit(Shape("zones", 0))
    take(window, "zones")
    window.pages.editor.cancel.click()
    take(
        window, "alarm", lambda: any(row.alarm.level is Level.CRITICAL for row in window.banner.rows.values())
    )
    window.pages.history.figure.setCurrentText("Peak per m²")
    window.pages.show_history()
    take(window, "history", lambda: window.pages.history.loaded)


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    application = QApplication([])
    application.setWindowIcon(QIcon(str(resources.files("crowdgauge_assets") / "icon.svg")))
    theme.apply(application)
    with tempfile.TemporaryDirectory() as home, running(Station(Counter.open())) as (station, recorder):
        os.environ["XDG_CONFIG_HOME"] = home
        window = MainWindow(station, recorder, Preferences())
        window.show()
        walk(window)
        window.close()


if __name__ == "__main__":
    main()
