"""The picture on which outlines are drawn and dragged. It only proposes changes; the editor decides."""

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from crowdgauge.measuring.geometry import Point, Polygon, area
from crowdgauge.ui import theme
from crowdgauge.ui.live.scene import fitted, outline_in, paint_frame
from crowdgauge.ui.setup import canvas_painting as painting
from crowdgauge.ui.setup.drawing import Shape, ShapeKind
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.frames import Frame

_REACH_PX = 2 * painting.HANDLE_PX
_CALIBRATION, _CORNERS = Shape("calibration"), {"calibration": 4, "lines": 2}


class Canvas(QWidget):
    picked = pyqtSignal(object)
    drawn = pyqtSignal(str, tuple)
    reshaped = pyqtSignal(Shape, tuple)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(320, 180)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.frame_bgr: Frame | None = None
        self.private = False
        self.camera: CameraSettings | None = None
        self.outlines: dict[Shape, Polygon] = {}
        self.selected: Shape | None = None
        self._tool: ShapeKind | None = None
        self._corners: list[Point] = []
        """Of the outline that is being drawn or dragged."""
        self._grip: int | Point | None = None
        """A corner, or where the whole outline was taken hold of."""
        self._cursor: QPointF | None = None

    def use(self, tool: ShapeKind | None) -> None:
        self._tool, self._corners, self._grip = tool, [], None
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def take_back_corner(self) -> bool:
        """Whether there was one to take back."""
        self.update()
        return bool(self._tool and self._corners and self._corners.pop())

    @property
    def picture(self) -> QRectF:
        area = self.rect().adjusted(_REACH_PX, _REACH_PX, -_REACH_PX, -_REACH_PX)
        return QRectF(area if self.frame_bgr is None else fitted(self.frame_bgr, area))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.VOID))
            if self.frame_bgr is None or self.camera is None:
                painter.drawText(
                    self.rect(),
                    Qt.AlignmentFlag.AlignCenter,
                    "The camera has sent no picture to draw on yet.",
                )
                return
            picture = self.picture
            paint_frame(painter, picture.toRect(), self.frame_bgr, self.private)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(picture)
            if self.camera.calibration and self.selected == _CALIBRATION:
                painting.paint_metre_grid(painter, picture, self.camera.calibration)
            if self.selected != _CALIBRATION and self._tool != "calibration":
                zone = self.selected.index if self.selected and self.selected.kind == "zones" else None
                painting.paint_settings(painter, picture, self.camera, zone)
            painter.setClipping(False)
            corners = tuple(self._corners) or (
                self.outlines.get(self.selected, ()) if self.selected and not self._tool else ()
            )
            painting.paint_handles(
                painter, picture, corners, not self._tool, self._cursor if self._tool and corners else None
            )
            if self._tool == "calibration" or (self.selected == _CALIBRATION and not self._tool):
                painting.paint_rectangle(painter, picture, corners)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None or self.frame_bgr is None:
            return
        at, right = event.position(), event.button() is Qt.MouseButton.RightButton
        outline = self.outlines.get(self.selected, ()) if self.selected else ()
        corner = self._corner_near(at, tuple(self._corners) if self._tool else outline)
        if self._tool:
            self._extend(
                self._tool, at, finish=right or (corner is not None and corner in (0, len(self._corners) - 1))
            )
        elif corner is not None and right:
            if len(outline) > 3 and self.selected != _CALIBRATION:
                self.reshaped.emit(self.selected, outline[:corner] + outline[corner + 1 :])
        elif corner is not None:
            self._corners, self._grip = list(outline), corner
        else:
            self.picked.emit(self._shape_at(at))
            if self.selected in self.outlines and not right:
                self._corners, self._grip = list(self.outlines[self.selected]), self._fraction(at)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        self._cursor, (x, y) = event.position(), self._fraction(event.position())
        if isinstance(self._grip, int):
            self._corners[self._grip] = (x, y)
        elif self._grip and self.selected in self.outlines:
            xs, ys = zip(*self.outlines[self.selected], strict=True)
            across, down = (
                min(max(x - self._grip[0], -min(xs)), 1 - max(xs)),
                min(max(y - self._grip[1], -min(ys)), 1 - max(ys)),
            )
            # A click that only selects must not nudge.
            far = (
                max(abs(across) * self.picture.width(), abs(down) * self.picture.height())
                > painting.HANDLE_PX
            )
            self._corners = [
                (round(x + far * across, 4), round(y + far * down, 4)) for x, y in zip(xs, ys, strict=True)
            ]
        if self._corners:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._grip is not None:
            corners, self._corners, self._grip = tuple(self._corners), [], None
            if self.selected and corners != self.outlines.get(self.selected):
                self.reshaped.emit(self.selected, corners)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        """On an edge of the selected outline, it adds a corner."""
        if self._tool or event is None or self.selected is None or self.selected.kind in _CORNERS:
            self.mousePressEvent(event)
            return
        at, outline = event.position(), self.outlines[self.selected]
        distance, index = self._nearest_edge(at, outline)
        if distance < _REACH_PX and self._corner_near(at, outline) is None:
            self.reshaped.emit(self.selected, (*outline[:index], self._fraction(at), *outline[index:]))

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and self._tool and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._extend(self._tool, QPointF(), finish=True)
        elif event and event.key() == Qt.Key.Key_Escape:
            self.picked.emit(None)
        else:
            super().keyPressEvent(event)

    def _extend(self, tool: ShapeKind, at: QPointF, finish: bool) -> None:
        if not finish:
            self._corners.append(self._fraction(at))
        if len(self._corners) == _CORNERS[tool] if tool in _CORNERS else finish and len(self._corners) >= 3:
            self.drawn.emit(tool, tuple(self._corners))

    def _fraction(self, at: QPointF) -> Point:
        picture = self.picture
        x, y = (at.x() - picture.left()) / picture.width(), (at.y() - picture.top()) / picture.height()
        return round(min(max(x, 0.0), 1.0), 4), round(min(max(y, 0.0), 1.0), 4)

    def _corner_near(self, at: QPointF, outline: Polygon) -> int | None:
        shown = outline_in(self.picture, outline)
        near = [
            (distance, k)
            for k in range(len(outline))
            if (distance := QLineF(at, shown[k]).length()) < _REACH_PX
        ]
        return min(near)[1] if near else None

    def _nearest_edge(self, at: QPointF, outline: Polygon) -> tuple[float, int]:
        """How far off it is, and the corner at which it ends."""
        shown = outline_in(self.picture, outline)

        def off_edge(start: QPointF, end: QPointF) -> float:
            share = QPointF.dotProduct(at - start, end - start) / (
                QPointF.dotProduct(end - start, end - start) or 1
            )
            return QLineF(at, start + (end - start) * min(max(share, 0), 1)).length()

        return min(
            (off_edge(shown[(index - 1) % len(outline)], shown[index]), index)
            for index in range(len(outline))
        )

    def _shape_at(self, at: QPointF) -> Shape | None:
        """The smallest there. The calibration's rectangle is only shown, and so only hit, while selected."""
        shown = {
            shape: outline
            for shape, outline in self.outlines.items()
            if shape != _CALIBRATION or shape == self.selected
        }
        hit = [
            shape
            for shape, outline in shown.items()
            if outline_in(self.picture, outline).containsPoint(at, Qt.FillRule.OddEvenFill)
            or (shape.kind == "lines" and self._nearest_edge(at, outline)[0] < _REACH_PX)
        ]
        return min(hit, key=lambda shape: area(shown[shape]), default=None)
