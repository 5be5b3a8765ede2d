"""When alarms are raised: dwell times, presets of limits, and opening hours."""

import calendar

from PyQt6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui.controls import Form, name_field, paragraph, row
from crowdgauge.ui.number_field import NumberField
from crowdgauge.ui.text import Label
from crowdgauge.venue.hours import Hours
from crowdgauge.venue.model import PRESETS, AlarmSettings

_TIMES = {
    "dwell_s": "After being over the limit for",
    "clear_s": "Clear after being well under it for",
    "remind_s": "Until acknowledged, sound every",
}


class AlarmSettingsForm(Form):
    def __init__(self, parent: QWidget, venue: OpenVenue) -> None:
        super().__init__(parent, "Alarm settings", "Save")
        self._venue, now = venue, venue.venue
        self.tabs = QTabWidget()

        alarms = self._tab(
            "Alarms", "Losing sight of a camera or a zone is an alarm too, after the same time."
        )
        self.from_level = QComboBox()
        self.from_level.addItems(["busy", "warning", "critical"])
        self.from_level.setCurrentText(now.alarms.from_level)
        alarms.addRow("Raise an alarm from the level", self.from_level)
        self.times = {key: NumberField(getattr(now.alarms, key), 600, 1, "s") for key in _TIMES}
        for key, label in _TIMES.items():
            alarms.addRow(label, self.times[key])

        presets = self._tab(
            "Presets",
            "Persons per m², for every zone that uses the preset. Take them from your own risk assessment.",
        )
        presets.addRow("", row(*(Label(name, bold=True) for name in ("Busy", "Warning", "Critical"))))
        self.presets = {
            name: [NumberField(step, 12, 2) for step in steps] for name, steps in now.all_presets.items()
        }
        for name, boxes in self.presets.items():
            presets.addRow(Label(name), row(*boxes))

        hours = self._tab(
            "Opening hours",
            "While the venue is closed, a dark or lost camera raises no alarm; a crowd still does. With "
            "every day empty, it is always open.",
        )
        self.hours = {day: QLineEdit(periods) for day, periods in now.hours}
        for name, field in zip(calendar.day_name, self.hours.values(), strict=True):
            field.setPlaceholderText("Such as 18:00-02:00")
            hours.addRow(name, field)
        self.form.addRow(self.tabs)
        self.who = name_field()
        self.form.addRow(self.who)
        self.present()

    def _tab(self, title: str, explanation: str) -> QFormLayout:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(14, 14, 14, 14)
        form.addRow(paragraph(explanation))
        self.tabs.addTab(page, title)
        return form

    def apply(self) -> None:
        presets = {name: tuple(box.value() for box in boxes) for name, boxes in self.presets.items()}
        self._venue.change(
            self._venue.venue.changed(
                alarms=AlarmSettings.checked(
                    from_level=self.from_level.currentText(),
                    **{key: box.value() for key, box in self.times.items()},
                ),
                presets={name: steps for name, steps in presets.items() if steps != PRESETS.get(name)},
                hours=Hours.checked(**{day: field.text() for day, field in self.hours.items()}),
            ),
            who=self.who.text(),
        )
