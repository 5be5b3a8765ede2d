"""Starts the window, and stops everything when it closes."""

import gc
import signal
import sys
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import cv2
from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QApplication

from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.history.viewer import show_viewer
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences
from crowdgauge_engine.counter import Counter

FRAME_EVERY_S = 1 / 40
"""Passes every frame of a camera of up to 30 a second."""


def run(
    counter: Counter, careful: Counter, log: Path | None, start: Callable[[OpenVenue], None] | None
) -> None:
    """Without a `start`, opens the last venue or the welcome screen."""
    application, preferences = _application(), Preferences()
    with running(Station(counter, FRAME_EVERY_S, careful=careful), log) as (station, recorder):
        window = MainWindow(station, recorder, preferences)
        window.show()
        window.activateWindow()
        if start:
            start(window.venue)
        elif preferences.last_venue:
            window.sources.open_venue(preferences.last_venue)
        for number in (signal.SIGINT, signal.SIGTERM):
            # A handler can run in the middle of a paint, which must not lose its window.
            signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
        sys.excepthook = lambda _kind, error, _trace: window.faults.contain(error)
        window.closed.connect(lambda: application.exit(0))  # Whatever dialog is still open.
        keep_responsive()
        exit_code = application.exec()
    sys.exit(exit_code)


def run_history(folder: Path) -> None:
    application, viewer = _application(), show_viewer(folder)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # It holds nothing that could be lost.
    viewer.activateWindow()
    sys.exit(application.exec())


def _application() -> QApplication:
    application = QApplication(["crowdgauge"])
    application.setApplicationName("Crowdgauge")
    application.setWindowIcon(QIcon(str(resources.files("crowdgauge_assets") / "icon.svg")))
    theme.apply(application)
    return application


def keep_responsive() -> None:
    cv2.setNumThreads(1)  # A picture scaled by two threads waits for whichever the counting has pushed aside.
    gc.freeze()  # Or each full collection halts the window to look through every imported module.
