"""Asks for a camera's address."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from crowdgauge.capture.source import Source, parse_source, with_login
from crowdgauge.ui import theme
from crowdgauge.ui.text import Label
from crowdgauge_engine.errors import UserError


class CameraDialog(QDialog):
    chosen = pyqtSignal(Source)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open camera")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self.address, self.user, self.password = QLineEdit(), QLineEdit(), QLineEdit()
        self.address.setPlaceholderText("rtsp://camera.example/stream1, or 0 for a webcam")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.note = Label("The password is used for this run only, and is never stored.", colour=theme.MUTED)
        self.note.setWordWrap(True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._check)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.setContentsMargins(20, 20, 20, 16)
        form.setSpacing(10)
        form.addRow("&Address", self.address)
        form.addRow("&User name", self.user)
        form.addRow("&Password", self.password)
        form.addRow("", self.note)
        form.addRow(buttons)

    def _check(self) -> None:
        try:
            source = parse_source(self.address.text())
        except UserError as error:
            self.note.show_text(str(error), theme.PROBLEM)
            return
        self.chosen.emit(with_login(source, self.user.text().strip(), self.password.text()))
        self.accept()
