"""One camera's count in large type, and its state."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QFrame, QGridLayout

from crowdgauge.counting.view import CameraView
from crowdgauge.presenting import wording
from crowdgauge.readings import Status
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, paragraph
from crowdgauge.ui.text import ElidedLabel, Label


class CountPanel(QFrame):
    teaching_wanted = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.name, self.source = ElidedLabel(size_px=17, bold=True), ElidedLabel(size_px=12)
        self.count, self.unit, self.state = Label(), ElidedLabel(), Label(bold=True)
        self.count.setFixedHeight(66)
        self.count.setAccessibleName("People in view")
        self.opinion, self.teach = paragraph(), button("Teach this camera", self.teaching_wanted.emit)
        self.opinion.setContentsMargins(0, 6, 0, 6)
        self.range = Label(size_px=18, colour=theme.MUTED)
        grid = QGridLayout(self)
        grid.setContentsMargins(14, 10, 14, 10)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.name, 0, 0)
        grid.addWidget(self.state, 0, 1, Qt.AlignmentFlag.AlignRight)
        for line, label in enumerate((self.source, self.count, self.unit, self.opinion, self.teach), 1):
            grid.addWidget(label, line, 0, 1, 2)
        grid.addWidget(self.range, 2, 1, Qt.AlignmentFlag.AlignRight)
        grid.setColumnStretch(0, 1)

    def show_view(self, view: CameraView) -> None:
        whole = view.readings[0]
        self.name.show_text(view.settings.name)
        self.source.show_text(view.settings.source.label, theme.MUTED)
        self.count.setFont(theme.figures_font(44 if whole.count is None else 60))
        self.count.show_text(wording.people(whole), theme.UNKNOWN if whole.count is None else theme.TEXT)
        unit = f"people in view, estimated · {wording.accuracy(view)}"
        if why := whole.unknown:
            unit = why.reason if why.status is Status.OBSCURED else "There is no count"
        self.unit.show_text(unit, theme.MUTED)
        self.range.setText(wording.count_range(whole))
        # An unknown is shown with no number beside it.
        doubt = str(view.opinion) if view.opinion and view.opinion.disagreement and not whole.unknown else ""
        self.opinion.show_text(
            doubt, theme.TEXT if view.opinion and view.opinion.has_taken_over else theme.PROBLEM
        )
        for widget in (self.opinion, self.teach):
            widget.setVisible(bool(doubt))
        status = Status.MOVED if view.moved else whole.status
        self.state.show_text(
            f"● {wording.STATES[status]}", theme.ACCENT if status is Status.OK else theme.UNKNOWN
        )
