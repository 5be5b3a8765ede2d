"""One alarm in the banner."""

from collections.abc import Callable

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QFrame, QLineEdit, QWidget

from crowdgauge.alarms.events import TEST, Alarm
from crowdgauge.clock import duration_text
from crowdgauge.presenting import alarm_words
from crowdgauge.readings import Level, Place
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.alarms.seen_clear import SeenClearForm
from crowdgauge.ui.alarms.shelving import ShelveForm
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.level_badge import paint_level
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.text import ElidedLabel, Label
from crowdgauge_engine.errors import UserError

_ROW_PX = 46


class _Headline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(176)
        self.shown: tuple[Level | None, str, str] = (None, "", theme.TEXT)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        level, word, ink = self.shown
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_level(painter, QRectF(self.rect()), level, word, 22, ink)


class AlarmRow(QFrame):
    """Its place for a name and a note opens in the row itself, and the alarm stays in view."""

    def __init__(
        self, alarm: Alarm, station: Station, preferences: Preferences, show_place: Callable[[Place], None]
    ) -> None:
        super().__init__()
        self.setObjectName("alarm")
        self.setFixedHeight(_ROW_PX)
        self.alarm, self._station, self._preferences = alarm, station, preferences
        self._answering: Alarm | None = None
        self._refusal = ""
        self.headline, self.place, self.details = (
            _Headline(),
            Label(size_px=20, bold=True),
            ElidedLabel(size_px=15),
        )
        self.place.setMaximumWidth(420)
        self.who, self.note = QLineEdit(), QLineEdit()
        for field, hint, width in ((self.who, "Your name", 140), (self.note, "What is being done", 260)):
            field.setPlaceholderText(hint)
            field.setAccessibleName(hint)
            field.setFixedWidth(width)
            field.setMaxLength(500)
            field.returnPressed.connect(self._answer)
            field.hide()
        self._show = button("Show", lambda: show_place(self.alarm.subject.place))
        self.shelve = button(
            "Shelve…", lambda: ShelveForm(self.window() or self, station, preferences, [self.alarm.subject])
        )
        self.is_clear = button(
            "I can see that it is clear…",
            lambda: SeenClearForm(self.window() or self, station, preferences, self.alarm.subject.place),
        )
        self.acknowledge = button("Acknowledge", self._answer)
        buttons = self._show, self.is_clear, self.shelve, self.acknowledge
        self.setLayout(layout := row(self.headline, self.place, self.details, self.who, self.note, *buttons))
        layout.setStretch(2, 1)
        layout.setSpacing(10)
        layout.setContentsMargins(14, 0, 8, 0)

    @property
    def being_answered(self) -> bool:
        return self._answering is not None

    def show_alarm(self, alarm: Alarm, now: Snapshot) -> None:
        self.alarm, kind, over = alarm, alarm.subject.kind, alarm.subject not in now.alarms.raised
        level = None if kind == TEST.kind else alarm.level
        colour = theme.LEVELS[level] if level else theme.ACCENT
        quiet = over or alarm.acknowledged_by is not None
        ground, ink = (
            (theme.PANEL, theme.TEXT) if quiet else theme.FILLED.get(level, (colour, theme.BACKGROUND))
        )
        edge = colour if quiet else ground
        style = f"QFrame#alarm {{ background: {ground}; border: 2px solid {edge}; border-radius: 8px; }}"
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.headline.shown = (level, kind.headline(alarm.level), colour if quiet else ink)
        self.headline.setAccessibleName(self.headline.shown[1])
        self.headline.update()
        self.place.show_text(str(alarm.subject.place), ink)
        lasted = f"for {duration_text(now.unix_s - alarm.raised_s)}"
        parts = ["over"] if over else [alarm_words.present_state(alarm, now), lasted]
        if alarm.acknowledged_by:
            parts.append(f"acknowledged by {alarm.acknowledged_by}")
        self.details.show_text(self._refusal or "  ·  ".join(parts), ink)
        self.acknowledge.setVisible(alarm.acknowledged_by is None)
        self._show.setVisible(kind.traits.of_places and not self.being_answered)
        self.is_clear.setVisible(
            alarm_words.can_be_seen_clear(alarm.subject, now) and not self.being_answered
        )
        self.shelve.setVisible(level not in (None, Level.CRITICAL) and not self.being_answered)

    def _answer(self) -> None:
        if self._answering is None:
            self._open_fields(self.alarm)
            self.who.setText(self._preferences.operator)
            (self.note if self.who.text() else self.who).setFocus()
            return
        try:
            self._station.acknowledge(self._answering, self.who.text(), self.note.text())
        except UserError as error:
            self._refusal, self._answering = str(error), self.alarm
            return
        self._preferences.operator, self._refusal = self.who.text().strip(), ""
        self.note.clear()
        self._open_fields(None)

    def _open_fields(self, alarm: Alarm | None) -> None:
        self._answering = alarm
        self.acknowledge.setText("Confirm" if alarm else "Acknowledge")
        for field in (self.who, self.note):
            field.setVisible(alarm is not None)
