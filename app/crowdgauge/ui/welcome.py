"""The page shown while no camera is open."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QApplication, QGridLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from crowdgauge.ui import theme
from crowdgauge.ui.text import Label


class Welcome(QWidget):
    def __init__(self, choices: Sequence[QAction]) -> None:
        super().__init__()
        icon = QLabel()
        icon.setPixmap(QApplication.windowIcon().pixmap(88, 88))
        grid = QGridLayout()
        grid.setSpacing(12)
        for row, action in enumerate(choices):
            button = QPushButton(action.text())
            button.setMinimumSize(190, 40)
            button.setDefault(row == 0)
            button.clicked.connect(action.trigger)
            grid.addWidget(button, row, 1)
            grid.addWidget(Label(action.toolTip(), colour=theme.MUTED), row, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(3, 1)
        layout = QVBoxLayout(self)
        layout.addStretch(2)
        tagline = Label("How many people are where, live from your cameras.", 16, colour=theme.MUTED)
        for widget in (icon, Label("Crowdgauge", 34, bold=True), tagline):
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignHCenter)
        layout.addSpacing(30)
        layout.addLayout(grid)
        layout.addStretch(3)
