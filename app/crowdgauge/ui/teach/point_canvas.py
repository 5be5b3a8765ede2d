"""A frame on which heads are clicked. Positions are pixels of the frame."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PyQt6.QtWidgets import QWidget

from crowdgauge.ui import theme
from crowdgauge_engine.frames import Frame, size_wh
from crowdgauge_training.labels.image import Points

_MARK_PX, _REACH_PX, _SLIP_PX = 4, 8, 4
_MOST_ZOOM = 16
CONFIRMED_COLOUR, DRAFT_COLOUR = "#5fdbe8", "#ff7ad9"


class PointCanvas(QWidget):
    edited = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(320, 180)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._image, self._message = QImage(), ""
        self.heads_xy: Points = np.empty((0, 2))
        self._confirmed, self._zoom, self._middle = False, 1.0, QPointF()
        self._pressed_at: QPointF | None = None
        self._held: int | None = None
        self._dragging = False

    def show_frame(self, frame_bgr: Frame | None, message: str = "") -> None:
        self._image, self._message, self._pressed_at = QImage(), message, None
        if frame_bgr is not None:
            self._image = QImage(
                frame_bgr.tobytes(), *size_wh(frame_bgr), 3 * frame_bgr.shape[1], QImage.Format.Format_BGR888
            ).copy()
        self._zoom, self._middle = 1, QRectF(self._image.rect()).center()
        self.update()

    def show_heads(self, heads_xy: Points, confirmed: bool) -> None:
        self.heads_xy, self._confirmed, self._pressed_at = heads_xy, confirmed, None
        self.update()

    @property
    def to_screen(self) -> QTransform:
        scale = self._zoom * min(
            self.width() / max(self._image.width(), 1), self.height() / max(self._image.height(), 1)
        )
        return (
            QTransform()
            .translate(self.width() / 2, self.height() / 2)
            .scale(scale, scale)
            .translate(-self._middle.x(), -self._middle.y())
        )

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.VOID))
            if self._image.isNull():
                painter.drawText(
                    self.rect().adjusted(40, 0, -40, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self._message,
                )
                return
            to_screen = self.to_screen
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(to_screen.mapRect(QRectF(self._image.rect())), self._image)
            painter.setPen(QPen(QColor(theme.VOID), 1.2))
            painter.setBrush(QColor(CONFIRMED_COLOUR if self._confirmed else DRAFT_COLOUR))
            for x, y in self.heads_xy.tolist():
                painter.drawEllipse(to_screen.map(QPointF(x, y)), _MARK_PX, _MARK_PX)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """What is under the pointer stays there."""
        if event:
            under = self._in_frame(event.position())
            self._zoom = min(max(self._zoom * 1.25 ** (event.angleDelta().y() / 120), 1), _MOST_ZOOM)
            self._look_at(self._middle + under - self._in_frame(event.position()))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None or self._image.isNull():
            return
        at = self._in_frame(event.position())
        distances = np.hypot(*(self.heads_xy - (at.x(), at.y())).T) * self.to_screen.m11()
        self._held = int(distances.argmin()) if (distances < _REACH_PX).any() else None
        self._pressed_at, self._dragging = event.position(), False
        if event.button() is Qt.MouseButton.RightButton:
            self._pressed_at = None
            if self._held is not None:
                self.edited.emit(np.delete(self.heads_xy, self._held, axis=0))

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None or self._pressed_at is None:
            return
        self._dragging = self._dragging or (event.position() - self._pressed_at).manhattanLength() > _SLIP_PX
        if self._dragging and self._held is None:
            self._look_at(self._middle + self._in_frame(self._pressed_at) - self._in_frame(event.position()))
            self._pressed_at = event.position()
        elif self._dragging:
            at, self.heads_xy = self._in_frame(event.position()), self.heads_xy.copy()
            self.heads_xy[self._held] = np.clip(
                (at.x(), at.y()), 0, (self._image.width() - 1, self._image.height() - 1)
            )
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        pressed, self._pressed_at = self._pressed_at, None
        if event is None or pressed is None:
            return
        at = self._in_frame(pressed)
        if self._held is not None and self._dragging:
            self.edited.emit(self.heads_xy)
        elif (
            self._held is None
            and not self._dragging
            and event.button() is Qt.MouseButton.LeftButton
            and QRectF(self._image.rect()).contains(at)
        ):
            self.edited.emit(np.vstack([self.heads_xy, (at.x(), at.y())]))

    def _in_frame(self, on_screen: QPointF) -> QPointF:
        return self.to_screen.inverted()[0].map(on_screen)

    def _look_at(self, middle: QPointF) -> None:
        """As near as keeps the frame in view."""
        scale = self.to_screen.m11()
        sides = (
            (middle.x(), self.width(), self._image.width()),
            (middle.y(), self.height(), self._image.height()),
        )
        margins = [min(room / scale, side) / 2 for _, room, side in sides]
        self._middle = QPointF(
            *(
                min(max(at, margin), side - margin)
                for (at, _, side), margin in zip(sides, margins, strict=True)
            )
        )
        self.update()
