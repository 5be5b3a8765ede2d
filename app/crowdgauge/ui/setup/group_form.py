"""Adds, changes or removes a sum: a group of zones, or a place that is counted at its doors."""

from collections.abc import Sequence
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from crowdgauge.presenting import wording
from crowdgauge.readings import Place, Sort
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui.controls import Form, button, name_field
from crowdgauge.ui.number_field import NumberField
from crowdgauge.venue.totals import Group, Occupancy
from crowdgauge_engine.errors import UserError


class _SumForm(Form):
    """`part` is the venue's field that holds these sums, and `key` a sum's own for its members."""

    title, word, explanation, part, key = "", "", "", "", ""
    settings: type[Group] | type[Occupancy]
    sort: Sort

    def __init__(self, parent: QWidget, venue: OpenVenue, now: Snapshot, **more: QLineEdit) -> None:
        super().__init__(parent, self.title, "Save")
        self._venue, self._sums, self._more = venue, [None, *getattr(venue.venue, self.part)], more
        # Also those of a node that is not heard just now, which must not drop out unseen.
        named = [Place(*member) for each in self._sums[1:] for member in getattr(each, self.key)]
        self._places = list(
            dict.fromkeys(
                [
                    *(each.place.as_recorded() for each in now.everything if each.place.sort is self.sort),
                    *named,
                ]
            )
        )
        self.which, self.name, self.members, self.who = QComboBox(), QLineEdit(), QListWidget(), name_field()
        self.which.addItems(each.name if each else f"A new {self.word}" for each in self._sums)
        self.capacity = NumberField(0, 1e7, 0, "people", "None")
        self.items = [QListWidgetItem(wording.place_choice(each), self.members) for each in self._places]
        self.remove = button(f"Remove {self.word}", lambda: self.attempt(lambda: self._put(None)))
        self.buttons.addButton(self.remove, QDialogButtonBox.ButtonRole.ResetRole)
        self.add_rows(
            {f"&{self.word.capitalize()}": self.which, "&Name": self.name, "&Capacity": self.capacity}
        )
        self.add_rows(
            {
                **{field.accessibleName(): field for field in more.values()},
                f"&{self.key.capitalize()}": self.members,
            }
        )
        self.form.addRow(self.who)
        self.note.setText(self.explanation)
        self.which.currentIndexChanged.connect(self._show)
        self._show()
        self.present()

    def _show(self) -> None:
        chosen = self._sums[self.which.currentIndex()]
        self.name.setText(chosen.name if chosen else "")
        self.capacity.set_value((chosen and chosen.capacity) or 0)
        self.remove.setEnabled(chosen is not None)
        for key, field in self._more.items():
            field.setText(getattr(chosen, key, self.settings.model_fields[key].default))
        for place, item in zip(self._places, self.items, strict=True):
            ticked = (place.name, place.zone) in getattr(chosen, self.key, ())
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def apply(self) -> None:
        ticked = (
            each
            for each, item in zip(self._places, self.items, strict=True)
            if item.checkState() is Qt.CheckState.Checked
        )
        if not (members := [(each.name, each.zone) for each in ticked]):
            raise UserError(f"Tick the {self.key} that it adds up.")
        values: dict[str, Any] = {
            self.key: members,
            **{key: field.text() for key, field in self._more.items()},
        }
        self._put(
            self.settings.checked(
                name=self.name.text(), capacity=int(self.capacity.value()) or None, **values
            )
        )

    def _put(self, new: Group | Occupancy | None) -> None:
        chosen, now = self._sums[self.which.currentIndex()], self._venue.venue
        before: Sequence[object] = getattr(now, self.part)
        sums = [new if each == chosen else each for each in before] + ([] if chosen in before else [new])
        place = Place.of_group if self.settings is Group else Place.of_occupancy
        renamed = {place(chosen.name): place(new.name)} if chosen and new else None
        self._venue.change(
            now.changed(**{self.part: [each for each in sums if each]}), renamed, self.who.text()
        )


class GroupForm(_SumForm):
    title, word, part, key, settings, sort = "Groups of zones", "group", "groups", "zones", Group, Sort.CAMERA
    explanation = (
        "A group adds its zones up, so choose only zones that do not "
        "overlap. While one is unknown, so is the group."
    )


class OccupancyForm(_SumForm):
    title, word, part, key, settings, sort = (
        "People inside",
        "place",
        "occupancies",
        "lines",
        Occupancy,
        Sort.LINE,
    )
    explanation = (
        "Tick a line for every door, each with its arrow pointing inside. It "
        "starts from 0: correct it if anybody is inside."
    )

    def __init__(self, parent: QWidget, venue: OpenVenue, now: Snapshot) -> None:
        reset = QLineEdit()
        reset.setAccessibleName("&Empty each day at")
        super().__init__(parent, venue, now, reset=reset)
