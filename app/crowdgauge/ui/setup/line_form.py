"""The fields of a line."""

from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFormLayout, QLineEdit, QWidget

from crowdgauge.ui.controls import button, paragraph, row
from crowdgauge.ui.number_field import NumberField
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Line

_LIMITS = {"rate_limits": "People a minute", "flow_limits": "Per metre of it"}


class LineForm(QWidget):
    edited, flipped = pyqtSignal(), pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.flip = QLineEdit(), button("Swap in and out", self.flipped.emit)
        self.limits = {
            key: [NumberField(0, 1e5, 0, "", hint) for hint in ("Busy", "Warning", "Critical")]
            for key in _LIMITS
        }
        self._form, self._rows = QFormLayout(self), {key: row(*boxes) for key, boxes in self.limits.items()}
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Name", self.name)
        self._form.addRow(self.flip)
        for key, label in _LIMITS.items():
            self._form.addRow(label, self._rows[key])
        self._form.addRow(paragraph("Limits are for both ways together. Give all three, or none.", 12))
        for field in (self.name, *(boxes[-1] for boxes in self.limits.values())):
            field.editingFinished.connect(self.edited)

    def show_line(self, line: Line, camera: CameraSettings) -> None:
        self.name.setText(line.name)
        for key, boxes in self.limits.items():
            for box, step in zip(boxes, getattr(line, key) or (0, 0, 0), strict=True):
                box.set_value(step)
        self._form.setRowVisible(self._rows["flow_limits"], camera.calibration is not None)

    def values(self) -> dict[str, Any]:
        steps = {key: tuple(box.value() for box in boxes) for key, boxes in self.limits.items()}
        return {"name": self.name.text(), **{key: each if any(each) else None for key, each in steps.items()}}
