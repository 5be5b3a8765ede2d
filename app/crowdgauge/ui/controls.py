"""Small controls, made the same way everywhere."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from crowdgauge.ui import theme
from crowdgauge.ui.text import ElidedLabel, Label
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


def name_field() -> QLineEdit:
    field = QLineEdit()
    field.setPlaceholderText("Your name, for the record")
    field.setAccessibleName("Your name")
    field.setMaxLength(100)
    return field


def lay_out_page(page: QWidget, main: QWidget, title: str, details: QWidget, *buttons: QWidget) -> None:
    """For one camera: the work on the left, and beside it details that scroll, over the closing buttons."""
    side, scroll = card(), QScrollArea()
    scroll.setObjectName("bare")
    scroll.setWidgetResizable(True)
    scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll.setWidget(details)
    side.setFixedWidth(380)
    column = QVBoxLayout(side)
    column.setContentsMargins(14, 12, 14, 12)
    column.addWidget(ElidedLabel(title, 17, bold=True))
    column.addWidget(scroll, 1)
    column.addLayout(row(*([] if len(buttons) > 2 else [None]), *buttons))
    page.setLayout(layout := row(main, side))
    layout.setContentsMargins(10, 8, 10, 8)
    layout.setSpacing(10)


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
        self.buttons.accepted.connect(lambda: self.attempt(self.apply))
        self.buttons.rejected.connect(self.reject)

    def add_rows(self, fields: dict[str, QWidget]) -> None:
        for label, field in fields.items():
            self.form.addRow(label, field)

    def present(self) -> None:
        self.form.addRow(self.note)
        self.form.addRow(self.buttons)
        self.confirm.setDefault(True)
        self.show()

    def apply(self) -> None:
        raise NotImplementedError

    def attempt(self, change: Callable[[], None]) -> None:
        try:
            change()
        except UserError as error:
            self.note.show_text(str(error), theme.PROBLEM)
        else:
            self.accept()
