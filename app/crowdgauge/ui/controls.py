"""Small controls, made the same way everywhere."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QWidget,
)

from crowdgauge.ui import theme
from crowdgauge.ui.text import Label
from crowdgauge_engine.errors import UserError


def card() -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    return frame


def button(
    text: str, act: Callable[[], object], *, primary: bool = False, checkable: bool = False
) -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setProperty("primary", primary)
    made.setCheckable(checkable)
    made.clicked.connect(lambda: act())
    return made


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """None stands for a stretch."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def paragraph(text: str = "", size_px: int = 13) -> Label:
    label = Label(text, size_px, colour=theme.MUTED)
    label.setWordWrap(True)
    return label


class Form(QDialog):
    """It is never modal, so an alarm can always be answered. A mistake is told beside the fields."""

    def __init__(self, parent: QWidget, title: str, verb: str, width: int = 560) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(width)
        self.form = QFormLayout(self)
        self.form.setContentsMargins(20, 20, 20, 16)
        self.form.setSpacing(10)
        self.note = paragraph()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = QPushButton(verb)
        self.buttons.addButton(self.confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self._try)
        self.buttons.rejected.connect(self.reject)

    def present(self) -> None:
        self.form.addRow(self.note)
        self.form.addRow(self.buttons)
        self.confirm.setDefault(True)
        self.show()

    def apply(self) -> None:
        raise NotImplementedError

    def _try(self) -> None:
        try:
            self.apply()
        except UserError as error:
            self.note.show_text(str(error), theme.PROBLEM)
        else:
            self.accept()
