"""The readiness check, on the station that is running."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from crowdgauge.presenting import readiness
from crowdgauge.presenting.readiness import Finding, Verdict
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.station import Station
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
    def __init__(self, parent: QWidget, station: Station, log: Path, venue: OpenVenue) -> None:
        super().__init__(parent)
        self.setWindowTitle("Ready for the doors?")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 520)
        self._station, self._log, self._venue = station, log, venue
        self.verdict, self._scroll = Label(size_px=22, bold=True), QScrollArea()
        self._scroll.setObjectName("bare")
        self._scroll.setWidgetResizable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 16)
        layout.addWidget(self.verdict)
        layout.addWidget(self._scroll, 1)
        layout.addLayout(
            row(
                button("Test alarm", station.test_alarm),
                None,
                button("Check again", self._check),
                button("Close", self.close),
            )
        )
        self._check()
        self.show()

    def _check(self) -> None:
        own = [Finding(Verdict.FAULT, "Venue", text)] if (text := self._venue.lost_by_a_restart()) else []

        def look() -> list[Finding]:
            return [
                *readiness.findings(self._station, self._log),
                *readiness.sideways_findings(self._station.snapshot()),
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
