"""Asks who can see that an obscured zone is clear."""

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.reading import WHOLE_FRAME, Place, Status, place_name
from crowdgauge.ui.controls import Form
from crowdgauge.ui.preferences import Preferences


class SeenClearForm(Form):
    def __init__(
        self, parent: QWidget, monitor: Monitor, preferences: Preferences, chosen: Place | None = None
    ) -> None:
        super().__init__(parent, "I can see that it is clear", "Count it again")
        self._monitor, self._preferences = monitor, preferences
        readings = monitor.situation().everything
        cameras = {each.camera for each in readings if each.zone == WHOLE_FRAME}
        self._places = [
            each.place for each in readings if each.status is Status.OBSCURED and each.camera in cameras
        ]
        self.place, self.who, self.how = QComboBox(), QLineEdit(preferences.operator), QLineEdit()
        self.place.addItems(
            place_name(each) + " (whole view)" * (each[1] == WHOLE_FRAME) for each in self._places
        )
        self.place.setCurrentIndex(self._places.index(chosen) if chosen in self._places else 0)
        for label, field in (("&Place", self.place), ("Your &name", self.who), ("&How you know", self.how)):
            self.form.addRow(label, field)
        self.note.setText(
            "Say so only if nothing hides the people there. Its count is then believed again, its crowd "
            "alarm can clear, and the report gives your name."
            if self._places
            else "No place is obscured."
        )
        self.confirm.setEnabled(bool(self._places))
        self.present()

    def apply(self) -> None:
        self._monitor.seen_clear(self._places[self.place.currentIndex()], self.who.text(), self.how.text())
        self._preferences.operator = self.who.text().strip()
