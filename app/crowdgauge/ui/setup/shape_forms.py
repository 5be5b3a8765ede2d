"""The fields of a zone, and of a calibration."""

from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from crowdgauge.readings import Steps, limits_text
from crowdgauge.ui.controls import button, paragraph, row
from crowdgauge.ui.number_field import NumberField
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge.venue.shapes import NO_LIMITS, Zone

_OWN, _SAME = "own", "same"
_WAYS = (
    "Up the picture",
    "Up and right",
    "Right",
    "Down and right",
    "Down the picture",
    "Down and left",
    "Left",
    "Up and left",
)


class _LimitsField(QWidget):
    changed = pyqtSignal()

    def __init__(self, may_follow: bool) -> None:
        super().__init__()
        self._may_follow = may_follow
        self.choice = QComboBox()
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.steps = [NumberField(value, 12, 2) for value in (2, 4, 5)]
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.choice)
        self._form.addRow(row(*self.steps))
        self.choice.activated.connect(self.changed)
        for box, name in zip(self.steps, ("Busy", "Warning", "Critical"), strict=True):
            box.setToolTip(f"{name} from so many per m²")
            box.editingFinished.connect(self.changed)

    def show_value(self, value: str | Steps | None, presets: dict[str, Steps]) -> None:
        self.choice.clear()
        if self._may_follow:
            self.choice.addItem("As for the mean", [_SAME])
        for name, steps in presets.items():
            self.choice.addItem(f"{name}: {' / '.join(f'{each:g}' for each in steps)}", name)
        self.choice.addItem("Its own", [_OWN])
        self.choice.addItem("No limits", NO_LIMITS)
        self.choice.setCurrentIndex(
            self.choice.findData(value if isinstance(value, str) else [_OWN if value else _SAME])
        )
        for box, step in zip(
            self.steps, presets.get(value, ()) if isinstance(value, str) else value or (), strict=False
        ):
            box.set_value(step)
        self._form.setRowVisible(1, isinstance(value, tuple))

    def value(self) -> Any:
        chosen = self.choice.currentData()
        return (
            tuple(box.value() for box in self.steps)
            if chosen == [_OWN]
            else None
            if chosen == [_SAME]
            else chosen
        )


class ZoneForm(QWidget):
    edited = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.on_floor = QLineEdit(), QCheckBox("Drawn on the floor, not around heads")
        self.area, self.capacity = (
            NumberField(0, 1e6, 2, "m²", "Not known"),
            NumberField(0, 1e7, 0, "people", "None"),
        )
        self.limits, self.peak_limits, self.summary = (
            _LimitsField(False),
            _LimitsField(True),
            paragraph(size_px=12),
        )
        self.one_way, self.queue_for = QComboBox(), QComboBox()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Name", self.name)
        self._form.addRow(self.on_floor)
        for label, field in (
            ("Area", self.area),
            ("Capacity", self.capacity),
            ("Mean per m²", self.limits),
            ("Peak per m²", self.peak_limits),
            ("One way", self.one_way),
            ("Queues for", self.queue_for),
        ):
            self._form.addRow(label, field)
        self._form.addRow(self.summary)
        for signal in (
            self.name.editingFinished,
            self.area.editingFinished,
            self.capacity.editingFinished,
            self.on_floor.clicked,
            self.one_way.activated,
            self.queue_for.activated,
            self.limits.changed,
            self.peak_limits.changed,
        ):
            signal.connect(self.edited)

    def show_zone(self, zone: Zone, camera: CameraSettings, venue: Venue) -> None:
        calibrated = camera.calibration is not None
        self.name.setText(zone.name)
        self.on_floor.setChecked(zone.on_floor)
        measured_m2 = camera.gauge(zone).area_m2
        self.area.setPlaceholderText(f"{measured_m2:.1f} m², by calibration" if calibrated else "Not known")
        self.area.set_value(zone.area_m2 or 0)
        self.capacity.set_value(zone.capacity or 0)
        self.limits.show_value(zone.limits, venue.all_presets)
        self.peak_limits.show_value(zone.peak_limits, venue.all_presets)
        for field in (self.on_floor, self.peak_limits):
            self._form.setRowVisible(field, calibrated)
        ways: dict[Any, str] = {None: "No", **{45.0 * index: word for index, word in enumerate(_WAYS)}}
        lines: dict[Any, str] = {None: "Nothing", **{each.name: each.name for each in camera.lines}}
        for box, choices, chosen in (
            (self.one_way, ways, zone.one_way),
            (self.queue_for, lines, zone.queue_for),
        ):
            box.clear()
            for value, text in (
                {chosen: f"{chosen}°"} | choices if chosen not in choices else choices
            ).items():
                box.addItem(text, value)
            box.setCurrentIndex(0 if chosen is None else box.findData(chosen))
        self._form.setRowVisible(self.queue_for, bool(camera.lines))
        limits = venue.limits_of(camera, zone)
        self.summary.setText(
            f"Busy / warning / critical at {limits_text(limits)}."
            if limits
            else "No alarm set: give it an area or a capacity, or calibrate the camera."
        )

    def values(self) -> dict[str, Any]:
        return {
            "name": self.name.text(),
            "on_floor": self.on_floor.isChecked(),
            "area_m2": self.area.value() or None,
            "capacity": int(self.capacity.value()) or None,
            "one_way": self.one_way.currentData(),
            "queue_for": self.queue_for.currentData(),
            "limits": self.limits.value(),
            "peak_limits": self.peak_limits.value(),
        }


class CalibrationForm(QWidget):
    edited = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        labels = {
            "width_m": "Width",
            "length_m": "Length",
            "camera_height_m": "Camera above the floor",
            "head_height_m": "Heads above the floor",
        }
        self.fields = {key: NumberField(0, 500, 2, "m", "Measure it") for key in labels}
        self.apply = button("Draw the metre grid", self.edited.emit, primary=True)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for key, label in labels.items():
            form.addRow(label, self.fields[key])
        form.addRow(self.apply)
        form.addRow(
            paragraph(
                "Each square of the grid must be one metre of floor. The middle of a head is 1.6 m up for "
                "standing adults, and about 1.15 m for seated ones.",
                12,
            )
        )

    def show_calibration(self, calibration: Calibration | None) -> None:
        for key, field in self.fields.items():
            default = Calibration.model_fields[key].default if key == "head_height_m" else 0
            field.set_value(getattr(calibration, key, default))

    def values(self) -> dict[str, float]:
        return {key: field.value() for key, field in self.fields.items()}
