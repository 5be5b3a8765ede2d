"""Adds, changes or removes a group of zones."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from crowdgauge.presenting import wording
from crowdgauge.readings import Place
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui.controls import Form, button, name_field
from crowdgauge.ui.number_field import NumberField
from crowdgauge.venue.model import Group
from crowdgauge_engine.errors import UserError


class GroupForm(Form):
    def __init__(self, parent: QWidget, venue: OpenVenue) -> None:
        super().__init__(parent, "Groups of zones", "Save")
        self._venue, self._groups = venue, [None, *venue.venue.groups]
        self._places = [(each.name, each.zone) for each in venue.venue.places]
        self.which, self.name, self.members = QComboBox(), QLineEdit(), QListWidget()
        self.which.addItems(group.name if group else "A new group" for group in self._groups)
        self.capacity = NumberField(0, 1e7, 0, "people", "None")
        self.items = [
            QListWidgetItem(wording.place_choice(each), self.members) for each in venue.venue.places
        ]
        self.remove = button("Remove group", self._remove)
        self.buttons.addButton(self.remove, QDialogButtonBox.ButtonRole.ResetRole)
        self.add_rows(
            {"&Group": self.which, "&Name": self.name, "&Capacity": self.capacity, "&Zones": self.members}
        )
        self.who = name_field()
        self.form.addRow(self.who)
        self.note.setText(
            "A group adds its zones up, so choose only zones that do not overlap. While one is unknown, so "
            "is the group."
        )
        self.which.currentIndexChanged.connect(self._show)
        self._show()
        self.present()

    def _show(self) -> None:
        group = self._groups[self.which.currentIndex()]
        self.name.setText(group.name if group else "")
        self.capacity.set_value((group and group.capacity) or 0)
        self.remove.setEnabled(group is not None)
        for place, item in zip(self._places, self.items, strict=True):
            item.setCheckState(
                Qt.CheckState.Checked if group and place in group.zones else Qt.CheckState.Unchecked
            )

    def apply(self) -> None:
        zones = [
            place
            for place, item in zip(self._places, self.items, strict=True)
            if item.checkState() is Qt.CheckState.Checked
        ]
        if not zones:
            raise UserError("Tick the zones that it adds up.")
        self._put(
            Group.checked(name=self.name.text(), zones=zones, capacity=int(self.capacity.value()) or None)
        )

    def _remove(self) -> None:
        self.attempt(lambda: self._put(None))

    def _put(self, group: Group | None) -> None:
        chosen, now = self._groups[self.which.currentIndex()], self._venue.venue
        groups = [group if each == chosen else each for each in now.groups] + (
            [] if chosen in now.groups else [group]
        )
        renamed = {Place.of_group(chosen.name): Place.of_group(group.name)} if chosen and group else None
        self._venue.change(now.changed(groups=[each for each in groups if each]), renamed, self.who.text())
