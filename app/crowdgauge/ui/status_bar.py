"""Where the counts are written, and what counts them how fast."""

from PyQt6.QtWidgets import QStatusBar

from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import CameraView
from crowdgauge.records.recorder import Recorder
from crowdgauge.ui import theme
from crowdgauge.ui.text import ElidedLabel, Label


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.recording, self.engine = ElidedLabel(size_px=12), Label(size_px=12)
        # Permanent, because Qt hides the others whenever the mouse is over a menu.
        self.addPermanentWidget(self.recording, 1)
        self.engine_note = ElidedLabel(size_px=12)
        self.addPermanentWidget(self.engine_note, 1)
        self.addPermanentWidget(self.engine)

    def show_state(self, monitor: Monitor, recorder: Recorder, current: CameraView | None) -> None:
        parts = [monitor.counter.card.name, monitor.counter.backend.description]
        if speed := monitor.speed():
            parts.append(f"{speed.counts_per_s:.1f} counts a second, {speed.ms_per_count:.0f} ms each")
        self.engine.show_text("  ·  ".join(parts), theme.MUTED)
        backend = monitor.counter.backend
        self.engine_note.show_text(backend.note, theme.PROBLEM if backend.degraded else theme.MUTED)

        folder = recorder.folder_for(current.feed.origin) if current else None
        if recorder.problem:
            self.recording.show_text(recorder.problem, theme.PROBLEM)
        elif folder is None:
            self.recording.show_text("Not recorded" if current else "", theme.MUTED)
        elif recorder.csv_on:
            self.recording.show_text(f"Recording to {folder}", theme.MUTED)
        else:
            self.recording.show_text(f"CSV log stopped; the record goes on in {folder}")
