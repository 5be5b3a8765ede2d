"""Scrolls back over the record, and writes any span of it out."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QDateTime, Qt, QTimer
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QComboBox, QDateTimeEdit, QVBoxLayout, QWidget

from crowdgauge.history.archive import Curve, Span, open_archive
from crowdgauge.history.incidents import Incident, crowd_alarms, incidents
from crowdgauge.readings import Level, Limits, Place, listed_figures
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, card, row
from crowdgauge.ui.history.alarm_list import AlarmList, PictureStrip
from crowdgauge.ui.history.history_plot import HistoryPlot
from crowdgauge.ui.history.writing import Writing
from crowdgauge.ui.text import ElidedLabel, Label

_SPANS_S = {"Hour": 3600, "6 hours": 6 * 3600, "Day": 86400, "Week": 7 * 86400}
_POINTS, _FOLLOW_MS = 1200, 3000
_SHORTEST_S = 120


@dataclass(frozen=True)
class Loaded:
    span: Span
    places: list[Place]
    place: Place
    curve: Curve
    limits: list[tuple[Span, Limits]]
    alarms: list[Incident]


def load_span(folder: Path, span: Span | None, wanted: Place | None, last_s: int) -> Loaded:
    """Without a span, the last seconds, or as many of them as there are."""
    with open_archive(folder) as archive:
        places, now_s = archive.places(), int(time.time())
        if span is None:
            recorded = archive.span or Span(now_s, now_s)
            span = Span(
                min(max(recorded.start_s, recorded.end_s - last_s), recorded.end_s - 30),
                recorded.end_s,
            )
        place = wanted if wanted in places else next(iter(places), Place(""))
        latest_s = max(now_s, archive.span.end_s if archive.span else 0)
        past = Span(span.start_s, max(min(span.end_s, latest_s), span.start_s + 1))
        return Loaded(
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
        self.loaded: Loaded | None = None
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
        self.plot, self.alarms, self.pictures = HistoryPlot(), AlarmList(), PictureStrip()
        self._settled = QTimer(self)
        self._settled.setSingleShot(True)
        self._settled.timeout.connect(lambda: self.load(Span(*map(int, self.plot.widget.viewRange()[0]))))
        self.plot.widget.getViewBox().sigRangeChangedManually.connect(lambda: self._settled.start(120))
        self.place.activated.connect(self._take_place)
        self.figure.activated.connect(self._draw)
        self.alarms.chosen.connect(self._go_to_alarm)
        self.spans = {text: button(text, partial(self._last, seconds)) for text, seconds in _SPANS_S.items()}
        self.writing = Writing(self, lambda: (folder(), self.loaded.span) if self.loaded else None, self.note)
        self._following, present = 0, QTimer(self)
        present.timeout.connect(self._follow_present)
        present.start(_FOLLOW_MS)
        self.note.show_text("Drag and zoom to the span that you want written.", theme.MUTED)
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
                self.writing.event,
                self.writing.export,
                self.writing.report,
            )
        )
        last.setStretch(len(keys), 1)
        last.setSpacing(12)
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bottom.setLayout(row(self.alarms, self.pictures))
        self.writing.event.setFixedWidth(230)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addWidget(top, 5)
        layout.addWidget(bottom, 2)

    def showEvent(self, event: QShowEvent | None) -> None:
        if event and not event.spontaneous():
            self._place = self._first_place()
            self.load(None)

    def load(self, span: Span | None, last_s: int = 3600) -> None:
        """Without a span, it follows the last so many seconds."""
        self._following = 0 if span else last_s
        self._request += 1
        request = self._request
        work = partial(load_span, self._folder(), span, self._place, last_s)
        in_background(self, work, partial(self._show, request), self._failed)

    def _follow_present(self) -> None:
        """While the span reaches up to the last reading."""
        if self.isVisible() and self.loaded and self._following and not self._settled.isActive():
            busy = self.start.hasFocus() or self.end.hasFocus() or self.place.view().isVisible()  # type: ignore[union-attr]
            if not busy:
                self.load(None, self._following)

    def _failed(self, reason: str) -> None:
        self.note.show_text(reason, theme.PROBLEM)

    def _show(self, request: int, loaded: Loaded) -> None:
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
        self.alarms.show_alarms(loaded.alarms)
        self._draw()

    def _draw(self) -> None:
        if loaded := self.loaded:
            own = crowd_alarms(loaded.alarms, loaded.place)
            self.plot.show(
                [*listed_figures()][self.figure.currentIndex()], loaded.span, loaded.curve, loaded.limits, own
            )

    def _last(self, seconds: int) -> None:
        self.load(None, seconds)

    def _take_place(self, index: int) -> None:
        if self.loaded:
            self._place = self.loaded.places[index]
            self.load(None if self._following else self.loaded.span, self._following)

    def _take_times(self) -> None:
        span = Span(*(edit.dateTime().toSecsSinceEpoch() // 60 * 60 for edit in (self.start, self.end)))
        if span.seconds > 0 and span.start_s > 0:
            self.load(span)
        else:
            self._failed("The start must come before the end.")

    def _go_to_alarm(self, alarm: Incident) -> None:
        self._place = alarm.subject.place
        self.pictures.show_alarm(self._folder(), alarm)
        end_s = alarm.end_s or (self.loaded.span.end_s if self.loaded else alarm.start_s)
        self.load(Span(int(alarm.start_s) - _SHORTEST_S, int(end_s) + _SHORTEST_S))
