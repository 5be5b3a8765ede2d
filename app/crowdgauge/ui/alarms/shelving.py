"""Asks who shelves an alarm, for how long, and why."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from crowdgauge.alarms.desk import MAX_SHELF_S, AlarmDesk
from crowdgauge.alarms.events import Kind, Subject, headline
from crowdgauge.clock import duration_text
from crowdgauge.reading import place_name
from crowdgauge.ui.controls import Form
from crowdgauge.ui.preferences import Preferences

_DURATIONS_S = (900, 1800, 3600, 7200, 4 * 3600, MAX_SHELF_S)


class ShelveForm(Form):
    def __init__(
        self, parent: QWidget, desk: AlarmDesk, preferences: Preferences, choices: Sequence[Subject]
    ) -> None:
        super().__init__(parent, "Shelve an alarm", "Shelve")
        self._desk, self._preferences, self._choices = desk, preferences, choices
        self.subject, self.duration = QComboBox(), QComboBox()
        self.subject.addItems(f"{headline(each.kind, None)}: {place_name(each.place)}" for each in choices)
        self.duration.addItems(
            duration_text(each).removesuffix(" 00 s").removesuffix(" 00 min") for each in _DURATIONS_S
        )
        self.who, self.why = QLineEdit(preferences.operator), QLineEdit()
        for label, field in (
            ("&Alarm", self.subject),
            ("&For", self.duration),
            ("Your &name", self.who),
            ("&Why", self.why),
        ):
            self.form.addRow(label, field)
        crowd = (
            " A crowd that becomes critical still raises it."
            if any(each.kind is Kind.CROWD for each in choices)
            else ""
        )
        self.note.setText(f"The alarm is off for that time, and the report says so.{crowd}")
        self.present()

    def apply(self) -> None:
        subject, duration_s = (
            self._choices[self.subject.currentIndex()],
            _DURATIONS_S[self.duration.currentIndex()],
        )
        self._desk.shelve(subject, duration_s, self.who.text(), self.why.text())
        self._preferences.operator = self.who.text().strip()
