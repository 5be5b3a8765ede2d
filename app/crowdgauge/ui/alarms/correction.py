"""Sets the people inside a place to what somebody has counted."""

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from crowdgauge.station.station import Station
from crowdgauge.ui.controls import Form, name_field
from crowdgauge.ui.number_field import NumberField
from crowdgauge.ui.preferences import Preferences
from crowdgauge_engine.errors import UserError


class CorrectionForm(Form):
    def __init__(self, parent: QWidget, station: Station, preferences: Preferences) -> None:
        super().__init__(parent, "Correct the people inside", "Correct")
        self._station, self.which, self.who, self.why = station, QComboBox(), name_field(), QLineEdit()
        self.which.addItems(each.name for each in station.venue.occupancies)
        self.people = NumberField(0, 1e7, 0, "", "Inside now")
        self.who.setText(preferences.operator)
        self.add_rows(
            {"&Place": self.which, "P&eople": self.people, "Your &name": self.who, "&How you know": self.why}
        )
        self.note.setText("It goes on from that number, without its gap. The correction is in the report.")
        self.present()

    def apply(self) -> None:
        if not self.people.text().strip():
            raise UserError("Type how many people are inside.")
        self._station.correct_occupancy(
            self.which.currentText(), int(self.people.value()), self.who.text(), self.why.text()
        )
