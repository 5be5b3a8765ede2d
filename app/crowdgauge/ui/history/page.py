"""Scrolls back over the record, and writes any span of it out."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QDateTime, Qt, QTimer
from PyQt6.QtGui import QColor, QShowEvent
from PyQt6.QtWidgets import QComboBox, QDateTimeEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from crowdgauge.clock import duration_text, local_time
from crowdgauge.history.archive import Archive, Curve, Span, open_archive
from crowdgauge.history.export import export_csv
from crowdgauge.history.incidents import Incident, crowd_alarms, incidents
from crowdgauge.history.report import write_report
from crowdgauge.readings import Level, Limits, Place, listed_figures
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, card, row
from crowdgauge.ui.file_dialogs import ask_where_to_save, documents_folder
from crowdgauge.ui.history.history_plot import HistoryPlot
from crowdgauge.ui.text import ElidedLabel, Label

_SPANS_S = {"Hour": 3600, "6 hours": 6 * 3600, "Day": 86400, "Week": 7 * 86400}
_POINTS, _MOST_LISTED = 1200, 300
_SHORTEST_S = 120


@dataclass(frozen=True)
class _Loaded:
    span: Span
    places: list[Place]
    place: Place
    curve: Curve
    limits: list[tuple[Span, Limits]]
    alarms: list[Incident]


def _load(folder: Path, span: Span | None, wanted: Place | None) -> _Loaded:
    """Without a span, the last hour, or as much of it as there is."""
    with open_archive(folder) as archive:
        places, now_s = archive.places(), int(time.time())
        if span is None:
            recorded = archive.span or Span(now_s, now_s)
            span = Span(
                min(max(recorded.start_s, recorded.end_s - 3600), recorded.end_s - 30),
                recorded.end_s,
            )
        place = wanted if wanted in places else next(iter(places), Place(""))
        past = Span(span.start_s, max(min(span.end_s, now_s), span.start_s + 1))
        return _Loaded(
            span,
            places,
            place,
            archive.curve(place, past, _POINTS),
            archive.limits_during(place, past),
            incidents(archive.events(), span, archive.places(span)),
        )


class HistoryPage(QWidget):
    def __init__(self, folder: Callable[[], Path], first_place: Callable[[], Place | None]) -> None:
        super().__init__()
        self._folder, self._first_place = folder, first_place
        self.loaded: _Loaded | None = None
        self._place: Place | None = None
        self._request = 0
        self.place, self.figure, self.note = QComboBox(), QComboBox(), ElidedLabel()
        self.place.setFixedWidth(250)
        self.figure.addItems(figure.title for figure in listed_figures().values())
        self.start, self.end = QDateTimeEdit(), QDateTimeEdit()
        for edit in (self.start, self.end):
            edit.setDisplayFormat("yyyy-MM-dd HH:mm")
            edit.setCalendarPopup(True)
            edit.setKeyboardTracking(False)
            edit.dateTimeChanged.connect(self._take_times)
        self.plot, self.alarms = HistoryPlot(), QTreeWidget()
        self.alarms.setHeaderLabels(["Raised", "Alarm", "Place", "Lasted", "Acknowledged"])
        self.alarms.setRootIsDecorated(False)
        for column, width in enumerate((170, 110, 280, 110)):
            self.alarms.setColumnWidth(column, width)
        self._settled = QTimer(self)
        self._settled.setSingleShot(True)
        self._settled.timeout.connect(lambda: self.load(Span(*map(int, self.plot.widget.viewRange()[0]))))
        self.plot.widget.getViewBox().sigRangeChangedManually.connect(lambda: self._settled.start(120))
        self.place.activated.connect(self._take_place)
        self.figure.activated.connect(self._draw)
        self.alarms.itemClicked.connect(self._go_to_alarm)
        self.spans = {text: button(text, partial(self._last, seconds)) for text, seconds in _SPANS_S.items()}
        self.export = button("Export CSV…", self.ask_to_export)
        self.report = button("Write report…", self.ask_for_report, primary=True)
        self._lay_out()

    def _lay_out(self) -> None:
        top, bottom = card(), card()
        column = QVBoxLayout(top)
        column.addLayout(
            row(self.place, self.figure, None, *self.spans.values(), None, self.start, Label("to"), self.end)
        )
        column.addWidget(self.plot.widget, 1)
        keys = {
            "━ Highest value": theme.ACCENT,
            "■ Alarm": theme.LEVELS[Level.CRITICAL],
            "■ Blind or not recorded": theme.UNKNOWN,
        }
        column.addLayout(
            last := row(
                *(Label(text, 12, colour=colour) for text, colour in keys.items()),
                self.note,
                self.export,
                self.report,
            )
        )
        last.setStretch(len(keys), 1)
        last.setSpacing(12)
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        QVBoxLayout(bottom).addWidget(self.alarms)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addWidget(top, 5)
        layout.addWidget(bottom, 2)

    def showEvent(self, event: QShowEvent | None) -> None:
        if event and not event.spontaneous():
            self._place = self._first_place()
            self.load(None)

    def load(self, span: Span | None) -> None:
        self._request += 1
        request = self._request
        work = partial(_load, self._folder(), span, self._place)
        in_background(self, work, partial(self._show, request), self._failed)

    def ask_to_export(self) -> None:
        self._ask_to_write("Export this span", "counts", ".csv", export_csv)

    def ask_for_report(self) -> None:
        self._ask_to_write("Report on this span", "report", ".html", write_report)

    def _ask_to_write(
        self, title: str, name: str, suffix: str, write: Callable[[Archive, Span, Path], None]
    ) -> None:
        if self.loaded is None:
            return
        folder, span = self._folder(), self.loaded.span

        def work(path: Path) -> Path:
            with open_archive(folder) as archive:
                write(archive, span, path)
            return path

        def start(path: Path) -> None:
            self.note.show_text("Writing…", theme.MUTED)
            in_background(
                self,
                partial(work, path),
                lambda done: self.note.show_text(f"Written to {done}"),
                self._failed,
            )

        ask_where_to_save(
            self,
            title,
            documents_folder() / f"{name} {local_time(span.start_s):%Y-%m-%d %H.%M}{suffix}",
            start,
        )

    def _failed(self, reason: str) -> None:
        self.note.show_text(reason, theme.PROBLEM)

    def _show(self, request: int, loaded: _Loaded) -> None:
        if request != self._request:
            return
        self.loaded, self._place = loaded, loaded.place
        self.place.clear()
        self.place.addItems(map(str, loaded.places))
        self.place.setCurrentIndex(loaded.places.index(loaded.place) if loaded.places else -1)
        for edit, unix_s in ((self.start, loaded.span.start_s), (self.end, loaded.span.end_s)):
            edit.blockSignals(True)
            edit.setDateTime(QDateTime.fromSecsSinceEpoch(unix_s))
            edit.blockSignals(False)
        if not self._settled.isActive():
            self.plot.widget.setXRange(loaded.span.start_s, loaded.span.end_s, padding=0)
        self.alarms.clear()
        for alarm in self._listed():
            lasted = duration_text(alarm.end_s - alarm.start_s) if alarm.end_s else "not ended"
            answers = "; ".join(
                each.who + (f": {each.note}" if each.note else "") for each in alarm.acknowledgements
            )
            cells = [
                f"{local_time(alarm.start_s):%a %d %b %H:%M:%S}",
                alarm.headline,
                str(alarm.subject.place),
                lasted,
                answers or "No",
            ]
            item = QTreeWidgetItem(self.alarms, cells)
            grave = alarm.worst and alarm.worst is not Level.NORMAL and theme.LEVELS[alarm.worst]
            item.setForeground(1, QColor(grave or theme.TEXT))
        self._draw()

    def _listed(self) -> list[Incident]:
        return self.loaded.alarms[: -_MOST_LISTED - 1 : -1] if self.loaded else []

    def _draw(self) -> None:
        if loaded := self.loaded:
            own = crowd_alarms(loaded.alarms, loaded.place)
            self.plot.show(
                [*listed_figures()][self.figure.currentIndex()], loaded.span, loaded.curve, loaded.limits, own
            )
            self.note.show_text("Drag and zoom to the span that you want written.", theme.MUTED)

    def _last(self, seconds: int) -> None:
        self.load(Span(int(time.time()) - seconds, int(time.time())))

    def _take_place(self, index: int) -> None:
        if self.loaded:
            self._place = self.loaded.places[index]
            self.load(self.loaded.span)

    def _take_times(self) -> None:
        span = Span(*(edit.dateTime().toSecsSinceEpoch() // 60 * 60 for edit in (self.start, self.end)))
        if span.seconds > 0 and span.start_s > 0:
            self.load(span)
        else:
            self._failed("The start must come before the end.")

    def _go_to_alarm(self, item: QTreeWidgetItem) -> None:
        alarm = self._listed()[self.alarms.indexOfTopLevelItem(item)]
        self._place = alarm.subject.place
        self.load(Span(int(alarm.start_s) - _SHORTEST_S, int(alarm.end_s or time.time()) + _SHORTEST_S))
