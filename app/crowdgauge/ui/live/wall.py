"""The cameras' pictures: all in a grid, or one enlarged with the others beside it."""

import math
from collections.abc import Sequence

from PyQt6.QtCore import QRect, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from crowdgauge.counting.view import CameraView
from crowdgauge.presenting import wording
from crowdgauge.readings import WORST_FIRST, Level
from crowdgauge.ui import theme
from crowdgauge.ui.level_badge import paint_level
from crowdgauge.ui.live.scene import Look, Scene, appearance

_CAPTION_PX, _GAP_PX, _STRIP_PX = 30, 8, 200


class Tile(QWidget):
    clicked = pyqtSignal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._scene, self._look = Scene(), Look()
        self.view: CameraView | None = None
        self.painted: CameraView | None = None

    @property
    def _picture(self) -> QRect:
        return self.rect().adjusted(0, 0, 0, -_CAPTION_PX)

    def show_view(self, view: CameraView, look: Look) -> None:
        if self.view is None or appearance(view) != appearance(self.view) or look != self._look:
            self.setAccessibleName(f"{view.settings.name}: {wording.summary(view)}")
            self.update()
        elif view.feed.newest is not self.view.feed.newest:
            self.update(self._picture)
        self.view, self._look = view, look

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.view and event:
            with QPainter(self) as painter:
                self._scene.paint(painter, self._picture, self.view, self._look)
                if not self._picture.contains(event.rect()):
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                    self._paint_caption(painter, self.view)
            self.painted = self.view

    def _paint_caption(self, painter: QPainter, view: CameraView) -> None:
        levels = [Level.UNKNOWN if each.count is None else each.level for each in view.readings]
        worst = min(levels, key=WORST_FIRST.index)
        ground, ink = theme.FILLED.get(worst, (theme.RAISED, theme.TEXT))
        caption = QRectF(0, self.height() - _CAPTION_PX, self.width(), _CAPTION_PX)
        painter.fillRect(caption, QColor(ground))
        caption.adjust(10, 0, -10, 0)
        if worst:
            colour = ink if worst in theme.FILLED else theme.LEVELS[worst]
            caption.adjust(paint_level(painter, caption, worst, "", 15, colour) + 2, 0, 0, 0)
        state = wording.people(view.readings[0])
        if self.width() > 1.5 * _STRIP_PX:
            state = wording.summary(view) + (
                "" if view.readings[0].count is None else f" · {wording.accuracy(view)}"
            )
        painter.setPen(QColor(ink))
        painter.setFont(theme.font(13))
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, state)
        room = int(caption.width()) - painter.fontMetrics().horizontalAdvance(state) - 10
        painter.setFont(theme.font(14, bold=True) if self.width() > _STRIP_PX else theme.font(11))
        name = painter.fontMetrics().elidedText(view.settings.name, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter, name)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self.view and event and event.button() is Qt.MouseButton.LeftButton:
            self.clicked.emit(self.view.settings.name)


def _grid(area: QRect, tiles: int, at_top: bool = False) -> list[QRect]:
    """Of as many columns as give the largest 16:9 pictures."""

    def width_with(columns: int) -> float:
        tallest = (area.height() + _GAP_PX) / math.ceil(tiles / columns) - _GAP_PX - _CAPTION_PX
        return min((area.width() + _GAP_PX) / columns - _GAP_PX, tallest * 16 / 9)

    columns = max(range(1, tiles + 1), key=width_with)
    width = max(int(width_with(columns)), 16)
    height = width * 9 // 16 + _CAPTION_PX
    top = area.top() + (
        0 if at_top else (area.height() + _GAP_PX - math.ceil(tiles / columns) * (height + _GAP_PX)) // 2
    )
    places = []
    for line, first in enumerate(range(0, tiles, columns)):
        in_line = min(columns, tiles - first)
        left = area.left() + (area.width() + _GAP_PX - in_line * (width + _GAP_PX)) // 2
        places += [
            QRect(left + k * (width + _GAP_PX), top + line * (height + _GAP_PX), width, height)
            for k in range(in_line)
        ]
    return places


class Wall(QWidget):
    camera_clicked = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(320, 180)
        self.tiles: list[Tile] = []
        self._enlarged: int | None = None

    def show_views(self, views: Sequence[CameraView], enlarged: int | None, look: Look) -> None:
        changed = (len(views), enlarged) != (len(self.tiles), self._enlarged)
        while len(self.tiles) > len(views):
            self.tiles[-1].hide()
            self.tiles.pop().deleteLater()
        while len(self.tiles) < len(views):
            self.tiles.append(Tile(self))
            self.tiles[-1].clicked.connect(self.camera_clicked)
            self.tiles[-1].show()
        for tile, view in zip(self.tiles, views, strict=True):
            tile.show_view(view, look)
        if changed:
            self._enlarged = enlarged
            self._arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def _arrange(self) -> None:
        small, area = list(self.tiles), self.rect()
        if self._enlarged is not None:
            large = small.pop(self._enlarged)
            large.setGeometry(area.adjusted(_STRIP_PX + _GAP_PX if small else 0, 0, 0, 0))
            area.setWidth(_STRIP_PX)
        for tile, place in zip(
            small, _grid(area, len(small), self._enlarged is not None) if small else (), strict=True
        ):
            tile.setGeometry(place)
