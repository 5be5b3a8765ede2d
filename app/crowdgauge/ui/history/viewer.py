"""A window of its own on any log folder. It only reads, so another Crowdgauge may be recording there."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from crowdgauge.history.archive import open_archive
from crowdgauge.ui.history.page import HistoryPage


def show_viewer(folder: Path, parent: QWidget | None = None) -> HistoryPage:
    with open_archive(folder):
        viewer = HistoryPage(lambda: folder, lambda: None)
    viewer.setParent(parent, Qt.WindowType.Window)
    viewer.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    viewer.setWindowTitle(f"{folder.resolve()} (read-only) – Crowdgauge")
    viewer.resize(1240, 720)
    viewer.show()
    return viewer
