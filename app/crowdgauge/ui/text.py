"""Widgets for text. Names come from users, so none of them reads markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QLabel, QMessageBox, QWidget

from crowdgauge.ui import theme
from crowdgauge_engine.errors import UserError


class Label(QLabel):
    def __init__(
        self, text: str = "", size_px: int = 13, bold: bool = False, colour: str = theme.TEXT
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(size_px, bold))
        self.colour = ""
        self.show_text(text, colour)

    def show_text(self, text: str, colour: str = theme.TEXT) -> None:
        self.setText(text)
        if colour != self.colour:
            self.colour = colour
            self.setStyleSheet(f"color: {colour}")


class ElidedLabel(Label):
    """Shortens its text rather than widen the window."""

    def show_text(self, text: str, colour: str = theme.TEXT) -> None:
        if text != self.text():
            self.setToolTip(f"<qt>{escape(text)}</qt>" if text else "")
        super().show_text(text, colour)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


def message(parent: QWidget, text: str, title: str = "Crowdgauge") -> QMessageBox:
    """Shown at once, without holding up the caller."""
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setModal(False)  # An alarm must always be within reach.
    box.show()
    return box


@contextmanager
def reporting(parent: QWidget) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        message(parent, str(error))


def confirm(parent: QWidget, question: str, then: Callable[[], object]) -> None:
    box = message(parent, question)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.accepted.connect(then)
