"""The page on which a camera's accuracy is measured and mended."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QProgressBar, QStackedWidget, QVBoxLayout, QWidget

from crowdgauge.clock import duration_text, steady_s
from crowdgauge.counting.collecting import LiveCollector
from crowdgauge.counting.view import CameraView
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, lay_out_page, paragraph, row
from crowdgauge.ui.file_dialogs import ask_for_file, ask_for_folder, ask_for_video
from crowdgauge.ui.teach.labeller import Labeller
from crowdgauge.ui.teach.lesson import Lesson
from crowdgauge.ui.teach.result_view import ResultView
from crowdgauge.ui.text import ElidedLabel, Label
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.bundle import CAREFUL_MODEL, SUFFIX
from crowdgauge_engine.errors import UserError
from crowdgauge_training.evaluation import Evaluation, Verdict
from crowdgauge_training.labels.store import LabelStore
from crowdgauge_training.tuning.collection import FramePicker

COLLECTING_S = 30


class TeachPage(QWidget):
    finished = pyqtSignal()

    def __init__(self, camera: CameraSettings, station: Station, venue: OpenVenue) -> None:
        super().__init__()
        self.lesson = Lesson(self, camera, station, venue)
        self.collector: LiveCollector | None = None
        self._has_previous = False
        self._teach_at_s: float | None = None
        """When collecting ends and teaching begins, if one is to follow the other."""
        self.labeller, self.result, self._shown = (
            Labeller(self.lesson.propose),
            ResultView(),
            QStackedWidget(),
        )
        self.note, self.labelled, self.model = paragraph(), paragraph(), paragraph()
        self.folder, self.progress = ElidedLabel(size_px=12), QProgressBar()
        self.progress.setTextVisible(False)
        self.time_left = paragraph()
        acts: dict[str, Callable[[], object]] = {
            "Teach this camera": self.teach_without_labels,
            "From the camera": self._switch_collecting,
            "Recording…": lambda: ask_for_video(
                self, partial(self._start, self.lesson.collect_from, "Picking frames…")
            ),
            "Folder…": lambda: ask_for_folder(
                self, "Folder of frames, with or without labels", self._use_folder
            ),
            "Label": self._label,
            "Measure": partial(self._start, self.lesson.measure, "Measuring…"),
            "Fine-tune": partial(self._start, self.lesson.finetune, "Fine-tuning…"),
            "Result": lambda: self._shown.setCurrentWidget(self.result),
            "Cancel": self._cancel,
            "Use the new model": self.lesson.assign_new,
            "Go back": self.lesson.go_back,
            "File…": lambda: ask_for_file(
                self, "A model for this camera", f"Models (*{SUFFIX})", self.lesson.assign
            ),
            "Close": self.finished.emit,
        }
        self.buttons = {text: button(text, partial(self._attempt, act)) for text, act in acts.items()}
        self.labeller.changed.connect(self._refresh)
        self.result.frame_chosen.connect(self._label)
        self.lesson.said.connect(lambda line: self.note.show_text(line, theme.MUTED))
        self.lesson.failed.connect(self._failed)
        self.lesson.unverified.connect(lambda reason: self.note.show_text(reason, theme.PROBLEM))
        self.lesson.stepped.connect(self._stepped)
        self._first_step: tuple[int, float] | None = None
        self.lesson.collected.connect(lambda: self._use_folder(self.lesson.folder))
        self.lesson.measured.connect(self._measured)
        self.lesson.judged.connect(self._judged)
        self._lay_out()
        self._use_folder(self.lesson.folder)

    @property
    def camera_name(self) -> str:
        return self.lesson.camera_name

    @property
    def busy(self) -> bool:
        return self.lesson.job is not None or self.collector is not None

    def show_view(self, view: CameraView, _private: bool) -> None:
        if self.collector:
            self.collector.look(view)
            advice = "Let it run through quiet and busy times; you can leave this page."
            if self._teach_at_s:
                advice = f"Teaching begins in {max(self._teach_at_s - time.monotonic(), 0):.0f} s."
            self.note.show_text(f"{self.collector.picker} so far. {advice}", theme.TEXT)
            if self._teach_at_s and time.monotonic() > self._teach_at_s:
                self._attempt(self._switch_collecting)
        found = view.accuracy
        measured = (
            f"On {found.frames} frames of about {found.mean_people:.0f} people it was off by "
            f"{found.mae:.1f} on average (bias {found.bias:+.1f})."
            if found
            else "Unverified."
        )
        self.model.setText(f"{view.readings[0].model}. {measured}")
        self._has_previous = view.settings.previous is not None
        self._refresh()

    def teach_without_labels(self) -> None:
        self.collector, self._teach_at_s = LiveCollector(FramePicker()), time.monotonic() + COLLECTING_S

    def stop(self) -> None:
        """Frames that were picked are kept."""
        self._teach_at_s = None
        if self.collector:
            self._attempt(self._switch_collecting)
        if job := self.lesson.job:
            job.cancel()
            job.wait()

    def _lay_out(self) -> None:
        steps, made = QWidget(), self.buttons
        column = QVBoxLayout(steps)
        column.setContentsMargins(0, 0, 0, 0)
        for title, widgets in {
            "Without labelling": [
                row(
                    paragraph(
                        f"It watches for {COLLECTING_S} s, and {CAREFUL_MODEL} then teaches the fast model."
                    )
                ),
                row(made["Teach this camera"]),
            ],
            "1  Collect about 20 frames": [
                row(made["From the camera"], made["Recording…"], made["Folder…"]),
                row(self.folder),
            ],
            "2  Label them": [row(self.labelled, made["Label"])],
            "3  Measure the model, or teach it": [
                row(made["Measure"], made["Fine-tune"], made["Result"], made["Cancel"]),
                row(self.progress),
                row(self.time_left),
            ],
            "4  This camera’s model": [
                row(self.model),
                row(made["Use the new model"], made["Go back"], made["File…"]),
            ],
        }.items():
            column.addSpacing(8)
            column.addWidget(Label(title, 14, bold=True))
            for layout in widgets:
                column.addLayout(layout)
        column.addSpacing(8)
        column.addWidget(self.note)
        column.addStretch()
        self._shown.addWidget(self.labeller)
        self._shown.addWidget(self.result)
        lay_out_page(self, self._shown, self.camera_name, steps, made["Close"])

    def _refresh(self) -> None:
        store, running = self.labeller.store, self.lesson.job is not None
        confirmed = len(store.confirmed) if store else 0
        self.labelled.setText(f"{confirmed} of {len(store.images) if store else 0} confirmed")
        enabled = {
            "From the camera": not running,
            **dict.fromkeys(("Teach this camera", "Recording…", "Folder…", "Close"), not self.busy),
            **dict.fromkeys(("Measure", "Fine-tune"), confirmed > 0 and not self.busy),
            "Result": running or self.result.worst.topLevelItemCount() > 0,
            "Cancel": running,
            "Use the new model": self.lesson.verdict is not None,
            "Go back": self._has_previous,
        }
        for text, state in enabled.items():
            self.buttons[text].setEnabled(state)
        self.buttons["From the camera"].setText("Stop and keep" if self.collector else "From the camera")
        self.progress.setVisible(running)
        self.time_left.setVisible(running and bool(self.progress.maximum()))

    def _attempt(self, act: Callable[[], object]) -> None:
        self.note.setText("")
        try:
            act()
        except UserError as error:
            self._failed(str(error))
        self._refresh()

    def _failed(self, reason: str) -> None:
        self.note.show_text(reason, theme.PROBLEM)
        self._shown.setCurrentWidget(self.labeller)
        self._refresh()

    def _use_folder(self, folder: Path) -> None:
        def opened(store: LabelStore) -> None:
            self.lesson.folder = store.folder
            self.folder.show_text(str(store.folder), theme.MUTED)
            self.note.show_text(" ".join(store.notes), theme.TEXT)
            self.labeller.use(store)
            if self.lesson.job is None:
                self._label()

        in_background(self, partial(LabelStore, folder), opened, self._failed)

    def _switch_collecting(self) -> None:
        then_teach, self._teach_at_s = self._teach_at_s, None
        if self.collector:
            self.collector.picker.save(self.lesson.folder)
            self._use_folder(self.lesson.folder)
        self.collector = None if self.collector else LiveCollector(FramePicker())
        if then_teach:
            self._start(self.lesson.finetune, "Teaching…")

    def _label(self, image: Path | None = None) -> None:
        if image:
            self.labeller.open(image)
        self._shown.setCurrentWidget(self.labeller)
        self.labeller.canvas.setFocus()

    def _start(self, step: Callable[..., None], headline: str, *arguments: Path) -> None:
        step(*arguments)
        self._first_step = None
        self.progress.setRange(0, 0)
        self.result.start(headline)
        self._shown.setCurrentWidget(self.result)

    def _cancel(self) -> None:
        if self.lesson.job:
            self.lesson.job.cancel()

    def _stepped(self, step: int, steps: int, loss: float) -> None:
        self.progress.setRange(0, steps * (step < steps))
        self.progress.setValue(step)
        self.result.add_loss(step, steps, loss)
        first, first_s = self._first_step = self._first_step or (step, steady_s())
        if first < step < steps:
            self.time_left.setText(
                f"About {duration_text((steady_s() - first_s) / (step - first) * (steps - step))} "
                "of learning left"
            )

    def _measured(self, result: Evaluation) -> None:
        self._conclude(
            f"{result.model} is off by {result.mae:.1f} people on average, in frames of about "
            f"{result.mean_labelled:.0f}.",
            {result.model: result},
        )

    def _judged(self, verdict: Verdict) -> None:
        use = self.buttons["Use the new model"]
        use.setProperty("primary", verdict.recommended)
        use.setStyleSheet(use.styleSheet())  # Which makes Qt look at the property again.
        self._conclude(verdict.advice(), {"Before": verdict.before, "After": verdict.after})

    def _conclude(self, headline: str, evaluations: dict[str, Evaluation]) -> None:
        self.note.setText("")
        self.result.show_result(headline, evaluations)
        self._refresh()
        self._shown.setCurrentWidget(self.result)
