"""Every zone's level, large enough to read from across a control room."""

from collections.abc import Sequence

from PyQt6.QtCore import QRect, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QFrame, QScrollArea, QWidget

from crowdgauge.reading import Level
from crowdgauge.ui import theme
from crowdgauge.ui.level_badge import paint_level
from crowdgauge.ui.live.board_rows import BoardRow

WIDTH = 360
_HEIGHT, _GAP, _MARGIN = 92, 8, 14


class _Sheet(QWidget):
    clicked = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[BoardRow] = ()
        self.zoom = 1.0

    @property
    def pitch(self) -> float:
        return (_HEIGHT + _GAP) * self.zoom

    def paintEvent(self, event: QPaintEvent | None) -> None:
        assert event is not None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.zoom, self.zoom)
            for index, row in enumerate(self.rows):
                if event.region().contains(
                    QRect(0, int(index * self.pitch) + 2, self.width(), int(_HEIGHT * self.zoom) - 2)
                ):
                    _paint_row(
                        painter, QRectF(0, index * (_HEIGHT + _GAP), self.width() / self.zoom, _HEIGHT), row
                    )

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and 0 <= (index := int(event.position().y() / self.pitch)) < len(self.rows):
            self.clicked.emit(self.rows[index].place[0])


def _paint_row(painter: QPainter, area: QRectF, row: BoardRow) -> None:
    colour = theme.LEVELS[row.level] if row.level else theme.MUTED
    ground, ink = theme.FILLED.get(row.level, (theme.PANEL, theme.TEXT))
    filled = row.level in theme.FILLED
    soft = ink if filled else theme.MUTED
    painter.setBrush(QColor(ground))
    painter.setPen(
        QPen(
            QColor(ground if filled else colour if row.level in (Level.BUSY, Level.UNKNOWN) else theme.LINE),
            1.5,
        )
    )
    painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 8, 8)

    def line(top: float, height: float) -> QRectF:
        return QRectF(_MARGIN, area.top() + top, area.width() - 2 * _MARGIN, height)

    def write(
        where: QRectF, text: str, size_px: int, pen: str, right: bool = False, bold: bool = False
    ) -> float:
        painter.setFont(theme.figures_font(size_px) if bold and right else theme.font(size_px, bold))
        painter.setPen(QColor(pen))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(where.width()))
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        painter.drawText(where, side | Qt.AlignmentFlag.AlignVCenter, text)
        return painter.fontMetrics().horizontalAdvance(text) + 9

    title = line(7, 26)
    taken = write(title.adjusted(0, 0, -90, 0), row.title, 19, ink, bold=True)
    write(title.adjusted(taken, 3, 0, 0), row.subtitle, 13, soft)
    level = line(32, 34)
    taken = write(level, row.count, 30, ink, right=True, bold=True)
    write(level.adjusted(0, 3, -taken, 0), row.trend, 14, soft, right=True)
    paint_level(painter, level, row.level, row.word, 24 if row.level else 19, ink if filled else colour)
    details = line(66, 20)
    taken = write(details, row.age, 12, soft, right=True)
    write(details.adjusted(0, 0, -taken, 0), row.details, 15, ink)


class Board(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Zones, worst first")
        self._sheet = _Sheet()
        self.camera_chosen = self._sheet.clicked
        self.setWidget(self._sheet)

    @property
    def rows(self) -> Sequence[BoardRow]:
        return self._sheet.rows

    def show_rows(self, rows: Sequence[BoardRow], zoom: float) -> None:
        def grave(listed: Sequence[BoardRow]) -> set[object]:
            return {(row.place, row.level) for row in listed if row.level in theme.FILLED}

        if grave(rows) - grave(self.rows):
            self.ensureVisible(0, 0)  # Somebody may have left it scrolled down.
        sheet, before = self._sheet, self.rows
        if (len(rows), zoom) != (len(before), sheet.zoom):
            sheet.zoom, before = zoom, ()
            sheet.setMinimumHeight(max(round(len(rows) * sheet.pitch - _GAP * zoom), 0))
            sheet.update()
        sheet.rows = rows
        sheet.setAccessibleDescription("\n".join(map(str, rows)))
        for index, (old, new) in enumerate(zip(before, rows, strict=False)):
            if old != new:
                sheet.update(0, int(index * sheet.pitch), sheet.width(), int(_HEIGHT * zoom) + 2)
