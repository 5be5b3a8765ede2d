"""The readiness check, on the monitor that is running."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from crowdgauge import readiness
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.readiness import Finding, Verdict
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.preflight import sound_output
from crowdgauge.ui.text import Label

_MARKS = {
    Verdict.FAULT: ("Fault", theme.PROBLEM),
    Verdict.NOTE: ("Note", theme.ACCENT),
    Verdict.OK: ("OK", theme.MUTED),
}


class CheckDialog(QDialog):
    def __init__(
        self, parent: QWidget, monitor: Monitor, log: Path, problems: Callable[[], dict[str, str | None]]
    ) -> None:
        """`problems` are those that only the window knows of, by their subjects."""
        super().__init__(parent)
        self.setWindowTitle("Ready for the doors?")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 520)
        self._monitor, self._log, self._problems = monitor, log, problems
        self.verdict, self._scroll = Label(size_px=22, bold=True), QScrollArea()
        self._scroll.setObjectName("bare")
        self._scroll.setWidgetResizable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 16)
        layout.addWidget(self.verdict)
        layout.addWidget(self._scroll, 1)
        layout.addLayout(
            row(
                button("Test alarm", monitor.desk.test),
                None,
                button("Check again", self._check),
                button("Close", self.close),
            )
        )
        self._check()
        self.show()

    def _check(self) -> None:
        own = [Finding(Verdict.FAULT, subject, text) for subject, text in self._problems().items() if text]

        def look() -> list[Finding]:
            return [
                *readiness.findings(self._monitor, self._log),
                *own,
                readiness.sound_finding(sound_output(), needed=True),
            ]

        self.verdict.show_text("Checking…", theme.MUTED)
        in_background(self, look, self._show, lambda reason: self.verdict.show_text(reason, theme.PROBLEM))

    def _show(self, found: list[Finding]) -> None:
        faults = sum(each.verdict is Verdict.FAULT for each in found)
        self.verdict.show_text(
            f"Not ready: {faults} to mend" if faults else "Ready", theme.PROBLEM if faults else theme.TEXT
        )
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setContentsMargins(0, 8, 8, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(9)
        for line, each in enumerate(sorted(found, key=lambda each: list(_MARKS).index(each.verdict))):
            word, colour = _MARKS[each.verdict]
            labels = (Label(word, bold=True, colour=colour), Label(each.subject, bold=True), Label(each.text))
            labels[2].setWordWrap(True)
            for column, label in enumerate(labels):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                grid.addWidget(label, line, column)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(len(found), 1)
        self._scroll.setWidget(sheet)
