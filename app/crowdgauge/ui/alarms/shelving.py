"""Asks who shelves an alarm, for how long, and why."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from crowdgauge.alarms.events import MAX_SHELF_S, Subject, contact_with
from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import duration_text
from crowdgauge.readings import WHOLE_FRAME, Sort
from crowdgauge.station.station import Station
from crowdgauge.ui.controls import Form
from crowdgauge.ui.preferences import Preferences

_DURATIONS_S = (900, 1800, 3600, 7200, 4 * 3600, MAX_SHELF_S)


class ShelveForm(Form):
    def __init__(
        self, parent: QWidget, station: Station, preferences: Preferences, choices: Sequence[Subject] = ()
    ) -> None:
        super().__init__(parent, "Shelve an alarm", "Shelve")
        choices = list(choices)
        if not choices:
            now = station.snapshot()
            readings = [each for each in now.everything if each.place.sort is not Sort.NODE]
            choices = [Subject(Kind.SIGHT, each.place) for each in readings if each.place.zone == WHOLE_FRAME]
            choices += map(contact_with, now.venue.nodes)
            choices += [Subject(Kind.CROWD, each.place) for each in readings if each.limits]
        self._station, self._preferences, self._choices = station, preferences, choices
        self.subject, self.duration = QComboBox(), QComboBox()
        self.subject.addItems(f"{each.kind.headline()}: {each.place}" for each in choices)
        self.duration.addItems(
            duration_text(each).removesuffix(" 00 s").removesuffix(" 00 min") for each in _DURATIONS_S
        )
        self.who, self.why = QLineEdit(preferences.operator), QLineEdit()
        self.add_rows(
            {"&Alarm": self.subject, "&For": self.duration, "Your &name": self.who, "&Why": self.why}
        )
        graded = any(each.kind.traits.graded for each in choices)
        crowd = " A crowd that becomes critical still raises it." * graded
        self.note.setText(f"The alarm is off for that time, and the report says so.{crowd}")
        self.present()

    def apply(self) -> None:
        subject, duration_s = (
            self._choices[self.subject.currentIndex()],
            _DURATIONS_S[self.duration.currentIndex()],
        )
        self._station.shelve(subject, duration_s, self.who.text(), self.why.text())
        self._preferences.operator = self.who.text().strip()
