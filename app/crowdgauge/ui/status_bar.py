"""Where the counts are written, what is wrong, and what counts how fast."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QStatusBar, QVBoxLayout, QWidget

from crowdgauge.counting.view import CameraView
from crowdgauge.health import RECORD
from crowdgauge.presenting.problems import worst_first
from crowdgauge.readings import Origin
from crowdgauge.records.recorder import Recorder
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, paragraph, row
from crowdgauge.ui.text import ElidedLabel, Label
from crowdgauge_engine.counter import Counter


class ProblemList(QDialog):
    def __init__(self, parent: QWidget, problems: Sequence[str], dismissed: set[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Problems, worst first")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(680)
        column = QVBoxLayout(self)
        for text in problems:
            label, line = paragraph(), QWidget()
            label.show_text(text, theme.PROBLEM)
            dismiss = button("Dismiss", partial(dismissed.add, text))
            dismiss.clicked.connect(line.hide)
            line.setLayout(layout := row(label, dismiss))
            layout.setStretch(0, 1)
            column.addWidget(line)
        column.addLayout(row(paragraph("Dismissing one ends no alarm."), None, button("Close", self.close)))
        self.show()


class StatusBar(QStatusBar):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder, self.listed, self.dismissed = recorder, list[str](), set[str]()
        self.setSizeGripEnabled(False)
        self.recording, self.problems, self.engine = (
            ElidedLabel(size_px=12),
            ElidedLabel(size_px=12),
            Label(size_px=12),
        )
        self.all_problems = button("", lambda: ProblemList(self, self.listed, self.dismissed))
        self.all_problems.setProperty("compact", True)
        # Permanent, because Qt hides the others whenever the mouse is over a menu.
        for widget, stretch in (
            (self.all_problems, 0),
            (self.problems, 3),
            (self.recording, 1),
            (self.engine, 0),
        ):
            self.addPermanentWidget(widget, stretch)

    def show_state(
        self, now: Snapshot, counter: Counter, current: CameraView | None, problems: Sequence[str]
    ) -> None:
        backend, nodes, recorder = counter.backend, now.nodes.unknowns, self._recorder
        parts = [current.readings[0].model if current else counter.card.name, backend.description]
        if speeds := [view.speed for view in now.views if view.speed]:
            rate, ms = sum(each.counts_per_s for each in speeds), fmean(each.ms_per_count for each in speeds)
            parts.append(f"{rate:.1f} counts a second, {ms:.0f} ms each")
        if nodes:
            parts = parts if current else []
            parts.append(f"{list(nodes.values()).count(None)} of {len(nodes)} nodes in contact")
        self.engine.show_text("  ·  ".join(parts), theme.MUTED)
        self.engine.setToolTip(backend.note)

        standing = worst_first(now, [*problems, backend.note * backend.degraded, recorder.notice])
        self.dismissed.intersection_update(standing)  # One that comes back is told again.
        self.listed = [each for each in standing if each not in self.dismissed]
        self.problems.show_text(self.listed[0] if self.listed else "", theme.PROBLEM)
        self.all_problems.setText(f"{len(self.listed)} problem{'s' * (len(self.listed) > 1)}")
        for widget in (self.problems, self.all_problems):
            widget.setVisible(bool(self.listed))

        origin = current.feed.origin if current else Origin.LIVE if nodes else None
        folder = origin and recorder.folder_for(origin)
        if RECORD in now.problems:
            self.recording.show_text("Recording is in trouble", theme.PROBLEM)
        elif folder is None:
            self.recording.show_text("Not recorded" if current else "", theme.MUTED)
        elif recorder.csv_on:
            self.recording.show_text(f"Recording to {folder}", theme.MUTED)
        else:
            self.recording.show_text(f"CSV log stopped; the record goes on in {folder}")
