"""The alarms, above every page."""

from collections.abc import Callable

from PyQt6.QtWidgets import QVBoxLayout, QWidget

from crowdgauge.alarms.events import Alarm, Subject
from crowdgauge.presenting import alarm_words
from crowdgauge.readings import Place
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.alarms.alarm_row import AlarmRow
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.text import ElidedLabel, Label, reporting

_MOST_ROWS, _ONE_ROW_PX = 3, 86


class Banner(QWidget):
    """Whole rows only: the others are on further pages."""

    def __init__(
        self, station: Station, preferences: Preferences, show_place: Callable[[Place], None]
    ) -> None:
        super().__init__()
        self._station, self._preferences, self._show_place = station, preferences, show_place
        self.rows: dict[Subject, AlarmRow] = {}
        self._first, self._fixed, self._now = 0, False, station.snapshot()
        self._shelved, self.position = ElidedLabel(), Label(bold=True)
        self._unshelve, self.next = (
            button("End shelving", self._end_shelving),
            button("Next", self._turn_page),
        )
        for each in (self._unshelve, self.next):
            each.setProperty("compact", True)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(10, 8, 10, 0)
        self._column.setSpacing(4)
        self._column.addLayout(last := row(self.position, self.next, self._shelved, self._unshelve))
        last.setStretch(2, 1)
        self.hide()

    def keep_height(self, fixed: bool) -> None:
        """Above a picture that is being drawn on, which must not move when an alarm comes."""
        if fixed != self._fixed:
            self._fixed = fixed
            self.setMinimumHeight(_ONE_ROW_PX * fixed)
            self.setMaximumHeight(_ONE_ROW_PX if fixed else 1000)
            self.show_snapshot(self._now)

    def shows(self, now: Snapshot) -> bool:
        return now.alarms.raised == self._now.alarms.raised

    def show_snapshot(self, now: Snapshot) -> None:
        raised, shelves, most = now.alarms.raised, now.alarms.shelves, 1 if self._fixed else _MOST_ROWS
        calls_before = {each.call for each in self._now.alarms.raised.values()}
        if self._first >= len(raised) or {each.call for each in raised.values()} - calls_before:
            self._first = 0
        # An alarm keeps its row while its note is being typed, even if it ends.
        answered = {
            subject: raised.get(subject, each.alarm)
            for subject, each in self.rows.items()
            if each.being_answered
        }
        others = [each for each in [*raised][self._first :] if each not in answered][
            : max(most - len(answered), 0)
        ]
        self._now, listed = (
            now,
            {each: raised[each] for each in raised if each in answered or each in others} | answered,
        )
        if list(listed) != list(self.rows):
            self._list(listed)
        for subject, alarm in listed.items():
            self.rows[subject].show_alarm(alarm, now)
        unanswered, more = (
            sum(not each.acknowledged_by for each in raised.values()),
            raised.keys() - listed.keys(),
        )
        self.position.show_text(
            f"{len(raised)} alarms, {unanswered} unanswered" if raised else "No alarm is raised",
            theme.TEXT if raised else theme.MUTED,
        )
        self.position.setVisible(bool(more) or (self._fixed and not listed))
        self.next.setVisible(bool(more))
        self._shelved.show_text(
            "Shelved: " * bool(shelves) + "; ".join(map(alarm_words.shelf_text, shelves)), theme.UNKNOWN
        )
        self._shelved.setVisible(bool(shelves or more))
        self._unshelve.setVisible(bool(shelves))
        self.setVisible(bool(listed or shelves or self._fixed))

    def _turn_page(self) -> None:
        self._first += len(self.rows)
        self.show_snapshot(self._now)

    def _end_shelving(self) -> None:
        for shelf in self._station.snapshot().alarms.shelves:
            with reporting(self):
                self._station.unshelve(shelf.subject)

    def _list(self, listed: dict[Subject, Alarm]) -> None:
        for subject, each in self.rows.items():
            self._column.removeWidget(each)
            if subject not in listed:
                each.hide()
                each.deleteLater()
        self.rows = {
            subject: self.rows.get(subject)
            or AlarmRow(alarm, self._station, self._preferences, self._show_place)
            for subject, alarm in listed.items()
        }
        for index, each in enumerate(self.rows.values()):
            self._column.insertWidget(index, each)
