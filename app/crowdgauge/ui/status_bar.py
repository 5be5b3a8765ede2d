"""Where the counts are written, and what counts them how fast."""

from collections.abc import Sequence
from statistics import fmean

from PyQt6.QtWidgets import QStatusBar

from crowdgauge.counting.view import CameraView
from crowdgauge.health import DISK, RECORD
from crowdgauge.readings import Origin
from crowdgauge.records.recorder import Recorder
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui import theme
from crowdgauge.ui.text import ElidedLabel, Label
from crowdgauge_engine.counter import Counter


class StatusBar(QStatusBar):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self.setSizeGripEnabled(False)
        self.recording, self.problems, self.notes = (ElidedLabel(size_px=12) for _ in range(3))
        self.engine = Label(size_px=12)
        # Permanent, because Qt hides the others whenever the mouse is over a menu.
        for label in (self.recording, self.problems, self.notes, self.engine):
            self.addPermanentWidget(label, label is not self.engine)

    def show_state(
        self, now: Snapshot, counter: Counter, current: CameraView | None, problems: Sequence[str]
    ) -> None:
        backend, nodes = counter.backend, now.nodes.unknowns
        parts = [current.readings[0].model if current else counter.card.name, backend.description]
        if speeds := [view.speed for view in now.views if view.speed]:
            rate, ms = sum(each.counts_per_s for each in speeds), fmean(each.ms_per_count for each in speeds)
            parts.append(f"{rate:.1f} counts a second, {ms:.0f} ms each")
        if nodes:
            parts = parts if current else []
            parts.append(f"{list(nodes.values()).count(None)} of {len(nodes)} nodes in contact")
        self.engine.show_text("  ·  ".join(parts), theme.MUTED)
        notes = [*now.nodes.notes, backend.note if current or not nodes else ""]
        problems = [*(text for part, text in now.problems.items() if part not in (RECORD, DISK)), *problems]
        self.notes.show_text(" ".join(notes).strip(), theme.PROBLEM if backend.degraded else theme.MUTED)
        self.problems.show_text(" ".join(problems), theme.PROBLEM)
        self.problems.setVisible(bool(problems))

        recorder = self._recorder
        origin = current.feed.origin if current else Origin.LIVE if nodes else None
        folder = origin and recorder.folder_for(origin)
        if told := now.problems.get(RECORD) or recorder.notice:
            self.recording.show_text(told, theme.PROBLEM)
        elif folder is None:
            self.recording.show_text("Not recorded" if current else "", theme.MUTED)
        elif recorder.csv_on:
            self.recording.show_text(f"Recording to {folder}", theme.MUTED)
        else:
            self.recording.show_text(f"CSV log stopped; the record goes on in {folder}")
