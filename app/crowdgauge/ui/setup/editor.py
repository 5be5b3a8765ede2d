"""The page on which a camera's zones, masks and calibration are drawn. Alarms go on meanwhile."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from crowdgauge.counting.view import CameraView
from crowdgauge.measuring.geometry import Polygon
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, card, lay_out_page, name_field, paragraph, row
from crowdgauge.ui.setup.canvas import Canvas
from crowdgauge.ui.setup.drawing import Drawing, Shape, ShapeKind
from crowdgauge.ui.setup.line_form import LineForm
from crowdgauge.ui.setup.shape_forms import CalibrationForm, ZoneForm
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import size_wh

_CALIBRATION = Shape("calibration")
_CLOSE = "Click the first corner again to finish."
_HINTS: dict[ShapeKind | None, str] = {
    None: (
        "Drag a corner or a whole outline. Double-click an edge to add a corner; right-click a corner to "
        "remove it."
    ),
    "zones": f"Click around where the people’s heads appear, not their feet. {_CLOSE}",
    "masks": f"Click around a screen, poster or mirror. Nobody is counted there. {_CLOSE}",
    "lines": (
        "Click the two ends of a line where people’s heads pass, straight "
        "across their way. Its arrow points in."
    ),
    "calibration": (
        "Click the four corners of a rectangle on the floor whose size you know, going round it. Larger is "
        "better."
    ),
}
_ON_FLOOR = (
    f"Click around the zone on the floor. A dotted outline will show where its people’s heads are. {_CLOSE}"
)


class Editor(QWidget):
    finished = pyqtSignal()

    def __init__(
        self, camera: CameraSettings, venue: Callable[[], Venue], keep: Callable[[Drawing, str], None]
    ) -> None:
        """`keep` gets the drawing, and the name of whoever saves it."""
        super().__init__()
        self.camera_name, self._venue, self._keep, self.who = camera.name, venue, keep, name_field()
        self.drawing = Drawing(camera, lambda each, renamed: venue().with_camera(each, camera.name, renamed))
        self._rectangle: Polygon | None = None
        """Clicked, but not yet given sizes that fit it."""
        self.canvas, self.shapes, self.hint = Canvas(), QListWidget(), paragraph()
        self.zone_form, self.line_form, self.calibration_form = ZoneForm(), LineForm(), CalibrationForm()
        names: dict[ShapeKind, str] = {
            "zones": "Draw zone",
            "lines": "Draw line",
            "masks": "Draw mask",
            "calibration": "Calibrate",
        }
        self.tools = {
            kind: button(text, partial(self._use, kind), checkable=True) for kind, text in names.items()
        }
        self.undo, self.redo = button("Undo", partial(self._step, -1)), button("Redo", partial(self._step, 1))
        self.delete = button("Delete", self._delete)
        self.save, self.cancel = (
            button("Save", self._save, primary=True),
            button("Cancel", self.finished.emit),
        )
        keys = QKeySequence.StandardKey
        for key, pressed in ((keys.Undo, self.undo), (keys.Redo, self.redo), (keys.Delete, self.delete)):
            QShortcut(key, self).activated.connect(partial(pressed.clicked.emit, False))
        self.canvas.picked.connect(self._select)
        self.canvas.drawn.connect(self._add)
        self.canvas.reshaped.connect(self._reshape)
        self.shapes.clicked.connect(lambda index: self._select(list(self.canvas.outlines)[index.row()]))
        self.zone_form.edited.connect(self._take_zone_form)
        self.line_form.edited.connect(self._take_zone_form)
        self.line_form.flipped.connect(self._flip)
        self.calibration_form.edited.connect(self._take_calibration_form)
        self._lay_out()
        self._select(None)

    def show_view(self, view: CameraView, private: bool) -> None:
        frame_bgr = view.feed.newest.frame_bgr if view.feed.newest else None
        if frame_bgr is not self.canvas.frame_bgr or private != self.canvas.private:
            self.canvas.frame_bgr, self.canvas.private = frame_bgr, private
            self.canvas.update()

    def _lay_out(self) -> None:
        left, forms = card(), QWidget()
        column = QVBoxLayout(left)
        column.addLayout(row(*self.tools.values(), None, self.undo, self.redo, self.delete))
        column.addWidget(self.canvas, 1)
        self.hint.setMinimumHeight(36)
        column.addWidget(self.hint)
        self.shapes.setFixedHeight(130)
        column = QVBoxLayout(forms)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.shapes, self.zone_form, self.line_form, self.calibration_form):
            column.addWidget(widget)
        column.addStretch()
        lay_out_page(self, left, self.camera_name, forms, self.who, self.cancel, self.save)

    def _attempt(self, change: Callable[[], Shape | None]) -> bool:
        """Selects the shape that the change returns. A refused change leaves what was typed, to be mended."""
        try:
            shape = change()
        except UserError as error:
            self.hint.show_text(str(error), theme.PROBLEM)
            return False
        self._select(shape or self.canvas.selected)
        return True

    def _select(self, shape: Shape | None) -> None:
        camera, canvas = self.drawing.camera, self.canvas
        shape = (
            _CALIBRATION if self._rectangle else shape
        )  # It stays, with what was typed, until it fits or is deleted.
        canvas.outlines = self.drawing.outlines() | (
            {_CALIBRATION: self._rectangle} if self._rectangle else {}
        )
        canvas.camera, canvas.selected = camera, (shape := shape if shape in canvas.outlines else None)
        canvas.use(None)
        for tool in self.tools.values():
            tool.setChecked(False)
        self.shapes.clear()
        for each in canvas.outlines:
            other = f"Mask {each.index + 1}" if each.kind == "masks" else "Calibration"
            self.shapes.addItem(
                getattr(camera, each.kind)[each.index].name if each.kind in ("zones", "lines") else other
            )
        self.shapes.setCurrentRow(list(canvas.outlines).index(shape) if shape else -1)
        if shape and shape.kind == "zones":
            self.zone_form.show_zone(camera.zones[shape.index], camera, self._venue())
        if shape and shape.kind == "lines":
            self.line_form.show_line(camera.lines[shape.index], camera)
        if self._rectangle is None:
            self.calibration_form.show_calibration(camera.calibration)
        # Hiding a field that has the focus ends its editing.
        for form, kind in ((self.zone_form, "zones"), (self.line_form, "lines")):
            form.blockSignals(True)
            form.setVisible(shape is not None and shape.kind == kind)
            form.blockSignals(False)
        self.calibration_form.setVisible(shape == _CALIBRATION)
        self.undo.setEnabled(self.drawing.can_step(-1))
        self.redo.setEnabled(self.drawing.can_step(1))
        self.delete.setEnabled(shape is not None)
        start = (
            "Calibrate first if you can: zones can then be drawn on the floor, and get their areas and peaks."
        )
        sizes = "Type the rectangle’s size and the camera’s height, or delete it."
        self.hint.show_text(
            sizes if self._rectangle else _HINTS[None] if canvas.outlines else start, theme.MUTED
        )

    def _use(self, tool: ShapeKind) -> None:
        wanted = self.tools[tool].isChecked()
        self._rectangle = None if tool == "calibration" else self._rectangle
        self._select(None)
        if wanted and not self._rectangle:
            self.tools[tool].setChecked(True)
            self.canvas.use(tool)
            self.canvas.setFocus()
            self.hint.show_text(
                _ON_FLOOR if tool == "zones" and self.drawing.camera.calibration else _HINTS[tool], theme.TEXT
            )

    def _add(self, tool: ShapeKind, corners: Polygon) -> None:
        adders = {
            "zones": self.drawing.add_zone,
            "lines": self.drawing.add_line,
            "masks": self.drawing.add_mask,
        }
        if tool == "calibration":
            self._rectangle = corners
            self._select(_CALIBRATION)
        elif not self._attempt(partial(adders[tool], corners)):
            self.canvas.use(tool)

    def _reshape(self, shape: Shape, corners: Polygon) -> None:
        if self._rectangle:
            self._add("calibration", corners)
        else:
            self._attempt(lambda: self.drawing.reshape(shape, corners))

    def _step(self, steps: int) -> None:
        if steps > 0 or not self.canvas.take_back_corner():
            self.drawing.step(0 if self._rectangle else steps)
            self._rectangle = None
            self._select(self.canvas.selected)

    def _delete(self) -> None:
        shape = self.canvas.selected
        if shape and (self._rectangle or self._attempt(lambda: self.drawing.remove(shape))):
            self._rectangle = None
            self._select(None)

    def _take_zone_form(self) -> bool:
        """Or that of a line."""
        if (shape := self.canvas.selected) is None or shape.kind not in ("zones", "lines"):
            return True
        form = self.zone_form if shape.kind == "zones" else self.line_form
        return self._attempt(lambda: self.drawing.change(shape, **form.values()))

    def _flip(self) -> None:
        if shape := self.canvas.selected:
            self._reshape(shape, self.canvas.outlines[shape][::-1])

    def _take_calibration_form(self) -> bool:
        def calibrate() -> None:
            if not all(self.calibration_form.values().values()):
                raise UserError("Type the rectangle’s width and length, and the camera’s height.")
            assert self.canvas.frame_bgr is not None
            width, height = size_wh(self.canvas.frame_bgr)
            corners = self.canvas.outlines[_CALIBRATION]
            calibration = Calibration.checked(
                corners=corners, aspect=round(width / height, 4), **self.calibration_form.values()
            )
            self.drawing.change_camera(calibration=calibration)
            self._rectangle = None

        return (
            self.canvas.selected != _CALIBRATION or self.canvas.frame_bgr is None or self._attempt(calibrate)
        )

    def _save(self) -> None:
        self.save.setFocus()
        if (
            self._take_zone_form()
            and self._take_calibration_form()
            and self._attempt(lambda: self._keep(self.drawing, self.who.text()))
        ):
            self.finished.emit()
