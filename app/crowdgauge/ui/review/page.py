"""From a recorder's export to its counts, alarms, a clip and the report."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from PyQt6.QtCore import QTimer, pyqtSignal
from PyQt6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QProgressBar,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from crowdgauge.analysis.clip import write_clip
from crowdgauge.analysis.findings import Findings
from crowdgauge.analysis.pieces import StartUnknown, dated
from crowdgauge.capture.source import parse_source
from crowdgauge.clock import local_time
from crowdgauge.history.archive import Span
from crowdgauge.history.incidents import crowd_alarms
from crowdgauge.readings import COUNT, Place
from crowdgauge.records.log_folder import default_folder
from crowdgauge.records.names import as_folder_name
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, card, lay_out_page, paragraph, row
from crowdgauge.ui.file_dialogs import ask_where_to_save, documents_folder
from crowdgauge.ui.history.alarm_list import AlarmList
from crowdgauge.ui.history.page import Loaded, load_span
from crowdgauge.ui.history.writing import Writing
from crowdgauge.ui.review.job import AnalysisJob
from crowdgauge.ui.review.player import Player
from crowdgauge.ui.review.timeline import Timeline
from crowdgauge.ui.setup.drawing import Drawing
from crowdgauge.ui.setup.editor import Editor
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import camera_for
from crowdgauge_engine.errors import UserError

_SPEEDS = (1, 2, 4, 8, 16)


class ReviewPage(QStackedWidget):
    finished = pyqtSignal()

    def __init__(self, paths: list[Path], venue: OpenVenue, private: Callable[[], bool]) -> None:
        notes: list[str] = []
        try:
            pieces, known = dated(paths, say=notes.append), True
        except StartUnknown as error:  # It can be played and drawn on meanwhile.
            pieces, known, notes = dated(paths, "2000-01-01T12:00"), False, [f"{error} Type the start."]
        super().__init__()
        self._paths, self._pieces, self._venue, self._private = paths, pieces, venue.venue, private
        self._source = parse_source(str(pieces[0].path))
        self._cameras = [camera_for(self._source), *self._venue.cameras]
        self._camera: CameraSettings = self._cameras[0]
        self.log: Path | None = None
        self.editor: Editor | None = None
        self._job: AnalysisJob | None = None
        self._clip_share: float | None = None
        self.player, self.timeline, self.alarms = (
            Player(self._findings(), pieces[0].start_s),
            Timeline(),
            AlarmList(),
        )
        self.start = QLineEdit(f"{local_time(pieces[0].start_s):%Y-%m-%d %H:%M:%S}" if known else "")
        self.start.setPlaceholderText("Such as 2027-03-01 19:30:05")
        self.zones_of, self.place, self.speed, self.progress = (
            QComboBox(),
            QComboBox(),
            QComboBox(),
            QProgressBar(),
        )
        self.zones_of.addItems(["Its own", *(f"Those of {each.name}" for each in self._cameras[1:])])
        self.speed.addItems(f"{each}×" for each in _SPEEDS)
        self.note = paragraph(" ".join([str(pieces[0])] * known + notes))
        self.play, self.draw = button("Play", self._play_or_pause), button("Draw zones…", self._draw_zones)
        self.analyse, self.cancel = (
            button("Analyse", self._analyse, primary=True),
            button("Cancel", self._cancel),
        )
        self.marks = [
            button(text, partial(self._mark, end)) for end, text in enumerate(("Mark start", "Mark end"))
        ]
        self.steps = [button(text, partial(self._step, by)) for text, by in (("−1 s", -1), ("+1 s", 1))]
        self.clip = button("Export clip…", self._ask_for_clip)
        self.writing = Writing(self, lambda: (self.log, self._span) if self.log else None, self.note)
        self._lay_out()
        self.zones_of.activated.connect(lambda index: self._use(self._cameras[index]))
        self.place.activated.connect(self._load)
        self.speed.activated.connect(lambda index: self.player.change(speed=_SPEEDS[index]))
        self.timeline.clicked.connect(self._go_to)
        self.alarms.chosen.connect(lambda alarm: self._go_to(alarm.start_s))
        self._use(self._camera)
        timer = QTimer(self)
        timer.timeout.connect(self._refresh)
        timer.start(40)

    @property
    def busy(self) -> bool:
        return self._job is not None or self._clip_share is not None

    def stop(self) -> None:
        self.player.stop()
        self._clip_share = None
        if self._job:
            self._job.blockSignals(True)
            self._job.cancel(wait=True)

    @property
    def _span(self) -> Span:
        return Span(math.ceil(self._pieces[0].start_s), math.ceil(self._pieces[-1].end_s))

    def _findings(self) -> Callable[[], Findings]:
        return partial(Findings, self.log, self._pieces, self._camera)

    def _lay_out(self) -> None:
        page, left, side = QWidget(), card(), QWidget()
        column = QVBoxLayout(left)
        column.addWidget(self.player, 1)
        column.addLayout(
            row(self.play, *self.steps, self.speed, None, self.place, None, *self.marks, self.clip)
        )
        column.addWidget(self.timeline.widget)
        form = QFormLayout(side)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Starts at", self.start)
        form.addRow("Zones", self.zones_of)
        form.addRow(row(self.draw, None, self.cancel, self.analyse))
        for widget in (self.progress, self.note, self.alarms, self.writing.event):
            form.addRow(widget)
        form.addRow(row(self.writing.export, self.writing.report))
        self.progress.setTextVisible(False)
        for index, width in enumerate((160, 80, 90, 0, 0)):
            self.alarms.setColumnWidth(index, width)
            self.alarms.setColumnHidden(index, not width)
        more = f" and {len(self._paths) - 1} more" * (len(self._paths) > 1)
        lay_out_page(page, left, self._paths[0].name + more, side, button("Close", self._close))
        self.addWidget(page)

    def _refresh(self) -> None:
        player, analysed = self.player, self.log is not None
        if player.wish.private != self._private():
            player.change(private=self._private())
        self.play.setText("Pause" if player.wish.playing else "Play")
        self.timeline.cursor.setValue(player.time_s)
        player.update()
        widget: QWidget
        for widget in (self.start, self.zones_of, self.draw, self.analyse):
            widget.setEnabled(not self.busy)
        for widget in (self.clip, *self.marks, self.writing.export, self.writing.report, self.place):
            widget.setEnabled(analysed and not self.busy)
        for widget in (self.progress, self.cancel):
            widget.setVisible(self.busy)
        if self._clip_share is not None:
            self.progress.setValue(round(100 * self._clip_share))

    def _use(self, camera: CameraSettings, log: Path | None = None) -> None:
        """What was found with other zones no longer applies."""
        self._camera, self.log = camera.changed(source=self._source, user=None, password_env=None), log
        self.place.clear()
        self.place.addItems([*(each.name for each in camera.zones), "Whole view"])
        self.alarms.show_alarms([])
        self.timeline.plot.clear()
        self.timeline.cover(self._span)
        self.player.change(findings=self._findings())
        self._go_to(self.player.time_s)
        self._load()

    def _go_to(self, unix_s: float) -> None:
        self.player.change(from_s=min(max(unix_s, self._pieces[0].start_s), self._pieces[-1].end_s - 0.5))

    def _play_or_pause(self) -> None:
        if self.player.time_s > self._pieces[-1].end_s - 0.5:
            self._go_to(0)
        self.player.change(playing=not self.player.wish.playing)

    def _step(self, seconds: int) -> None:
        self.player.change(playing=False)
        self._go_to(self.player.time_s + seconds)

    def _mark(self, end: int) -> None:
        self.timeline.mark(end, self.player.time_s)

    def _draw_zones(self) -> None:
        def keep(drawn: Drawing, _who: str) -> None:
            self._use(drawn.camera)

        def close() -> None:
            self.removeWidget(editor)
            editor.deleteLater()

        self.editor = editor = Editor(self._camera, partial(self._venue.only, self._camera), keep)
        editor.canvas.frame_bgr, editor.canvas.private = self.player.frame_bgr, self._private()
        editor.who.hide()
        editor.finished.connect(close)
        self.setCurrentIndex(self.addWidget(editor))

    def _analyse(self) -> None:
        try:
            # Untouched, it keeps its offset and its fractions of a second.
            typed = self.start.text() != f"{local_time(self._pieces[0].start_s):%Y-%m-%d %H:%M:%S}"
            self._pieces = dated(self._paths, self.start.text() or " ") if typed else self._pieces
            name = as_folder_name(f"{local_time(self._pieces[0].start_s):%Y-%m-%d %H.%M} {self._camera.name}")
            folders = (default_folder().with_name("analyses") / f"{name} ({number})" for number in count(1))
            log = next(each for each in folders if not each.exists())
            self._job = AnalysisJob(self, self._pieces, self._venue.only(self._camera), log)
        except UserError as error:
            self._failed(str(error))
            return
        self._job.progressed.connect(self._show_progress)
        self._job.ended.connect(partial(self._analysed, log))
        self._show_progress(0, "Starting…")

    def _show_progress(self, percent: int, text: str) -> None:
        self.progress.setValue(percent)
        self.note.show_text(text, theme.MUTED)

    def _analysed(self, log: Path, problem: str) -> None:
        self._job, begun = None, Findings.are_in(log)
        self.note.show_text(
            (f"{problem} " + f"The record is in {log}." * begun).strip(),
            theme.PROBLEM if problem else theme.MUTED,
        )
        self._use(self._camera, log if begun else None)

    def _cancel(self) -> None:
        self._clip_share = None
        if self._job:
            self._job.cancel()

    def _close(self) -> None:
        if self.busy:
            self._failed("Cancel it first. Live, in the toolbar, leaves it running.")
        else:
            self.finished.emit()

    def _load(self) -> None:
        def show(loaded: Loaded) -> None:
            self.timeline.plot.show(
                COUNT, loaded.span, loaded.curve, loaded.limits, crowd_alarms(loaded.alarms, loaded.place)
            )
            self.alarms.show_alarms(loaded.alarms)

        if self.log:
            zones = [Place(self._camera.name, each.name) for each in self._camera.zones]
            place = [*zones, Place(self._camera.name)][self.place.currentIndex()]
            in_background(self, partial(load_span, self.log, self._span, place, 0), show, self._failed)

    def _ask_for_clip(self) -> None:
        (from_s, to_s), findings, private = (
            self.timeline.marked.getRegion(),
            self._findings(),
            self._private(),
        )

        def write(path: Path) -> str:
            with (
                closing(findings()) as found,
                closing(write_clip(found, from_s, to_s, path, private=private)) as shares,
            ):
                for share in shares:
                    if self._clip_share is None:
                        return "Cancelled."
                    self._clip_share = share
            return f"Written to {path}"

        def done(colour: str, text: str) -> None:
            self._clip_share = None
            self.note.show_text(text, colour)

        def start(path: Path) -> None:
            self._clip_share = 0
            self.note.show_text("Writing the clip…", theme.MUTED)
            in_background(self, partial(write, path), partial(done, theme.TEXT), partial(done, theme.PROBLEM))

        ask_where_to_save(
            self,
            "Export the marked span",
            documents_folder() / f"clip {local_time(from_s):%Y-%m-%d %H.%M.%S}.mp4",
            start,
        )

    def _failed(self, reason: str) -> None:
        self.note.show_text(reason, theme.PROBLEM)
