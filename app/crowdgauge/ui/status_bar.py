"""Where the counts are written, and what counts them how fast."""

from collections.abc import Sequence
from statistics import fmean

from PyQt6.QtWidgets import QStatusBar

from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin
from crowdgauge.records.recorder import Recorder
from crowdgauge.ui import theme
from crowdgauge.ui.text import ElidedLabel, Label


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.recording, self.notes, self.engine = (
            ElidedLabel(size_px=12),
            ElidedLabel(size_px=12),
            Label(size_px=12),
        )
        # Permanent, because Qt hides the others whenever the mouse is over a menu.
        self.addPermanentWidget(self.recording, 1)
        self.problems = ElidedLabel(size_px=12)
        self.addPermanentWidget(self.problems, 1)
        self.addPermanentWidget(self.notes, 1)
        self.addPermanentWidget(self.engine)

    def show_state(
        self, monitor: Monitor, recorder: Recorder, current: CameraView | None, problems: Sequence[str]
    ) -> None:
        backend = monitor.counter.backend
        parts = [current.readings[0].model if current else monitor.counter.card.name, backend.description]
        if speeds := monitor.speeds().values():
            rate, ms = sum(each.counts_per_s for each in speeds), fmean(each.ms_per_count for each in speeds)
            parts.append(f"{rate:.1f} counts a second, {ms:.0f} ms each")
        nodes = monitor.fleet.unknowns()
        if nodes:
            parts = parts if current else []
            parts.append(f"{list(nodes.values()).count(None)} of {len(nodes)} nodes in contact")
        self.engine.show_text("  ·  ".join(parts), theme.MUTED)
        about_counting = [backend.note, monitor.advice()] if current or not nodes else []
        notes = [*monitor.fleet.notes(), *about_counting]
        self.notes.show_text(" ".join(notes).strip(), theme.PROBLEM if backend.degraded else theme.MUTED)
        self.problems.show_text(" ".join(problems), theme.PROBLEM)
        self.problems.setVisible(bool(problems))

        origin = current.feed.origin if current else Origin.LIVE if nodes else None
        folder = origin and recorder.folder_for(origin)
        if told := recorder.problem or recorder.notice:
            self.recording.show_text(told, theme.PROBLEM)
        elif folder is None:
            self.recording.show_text("Not recorded" if current else "", theme.MUTED)
        elif recorder.csv_on:
            self.recording.show_text(f"Recording to {folder}", theme.MUTED)
        else:
            self.recording.show_text(f"CSV log stopped; the record goes on in {folder}")
