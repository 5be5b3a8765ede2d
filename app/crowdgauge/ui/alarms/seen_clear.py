"""Asks who can see that an obscured zone is clear."""

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from crowdgauge.presenting import wording
from crowdgauge.readings import Place, Sort, Status
from crowdgauge.station.station import Station
from crowdgauge.ui.controls import Form
from crowdgauge.ui.preferences import Preferences


class SeenClearForm(Form):
    def __init__(
        self, parent: QWidget, station: Station, preferences: Preferences, chosen: Place | None = None
    ) -> None:
        super().__init__(parent, "I can see that it is clear", "Count it again")
        self._station, self._preferences = station, preferences
        obscured = (each.place for each in station.snapshot().everything if each.status is Status.OBSCURED)
        self._places = [place for place in obscured if place.sort is Sort.CAMERA]
        self.place, self.who, self.how = QComboBox(), QLineEdit(preferences.operator), QLineEdit()
        self.place.addItems(map(wording.place_choice, self._places))
        self.place.setCurrentIndex(self._places.index(chosen) if chosen in self._places else 0)
        self.add_rows({"&Place": self.place, "Your &name": self.who, "&How you know": self.how})
        self.note.setText(
            "Say so only if nothing hides the people there. Its count is then believed again, its crowd "
            "alarm can clear, and the report gives your name."
            if self._places
            else "No place is obscured."
        )
        self.confirm.setEnabled(bool(self._places))
        self.present()

    def apply(self) -> None:
        self._station.seen_clear(self._places[self.place.currentIndex()], self.who.text(), self.how.text())
        self._preferences.operator = self.who.text().strip()
