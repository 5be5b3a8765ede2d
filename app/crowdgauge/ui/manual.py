"""The manual, in a window of its own. It needs no browser and no network."""

from importlib import resources
from pathlib import Path

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtWidgets import QTextBrowser, QWidget


def show_manual(parent: QWidget) -> None:
    installed = Path(str(resources.files("crowdgauge_assets") / "docs"))
    folder = installed if installed.is_dir() else installed.parents[2] / "docs"
    browser = QTextBrowser(parent)
    browser.setWindowFlag(Qt.WindowType.Window)
    browser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    browser.setWindowTitle("Manual – Crowdgauge")
    browser.setOpenExternalLinks(True)
    browser.setSource(QUrl.fromLocalFile(str(folder / "README.md")))
    browser.resize(1060, 760)
    browser.show()
